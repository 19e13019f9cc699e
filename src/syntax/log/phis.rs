//! The phis of a function, which a log shows only in the machine code that follows its last block.

/// The line above that machine code, and the one below it.
pub(super) const START: &str = "*** MachineFunction at end of ISel ***";
pub(super) const END: &str = "# End machine code";

pub(crate) struct Phi {
    /// The virtual register that it defines, such as `%3`.
    pub register: String,
    pub incoming: Vec<String>,
}

impl Phi {
    /// Reads a line such as `%3:gr32 = PHI %1:gr32, %bb.0, %7:gr32, %bb.2`.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (result, operands) = line.split_once(" = PHI ")?;
        let operands = operands.split(';').next()?;
        Some(Self { register: registers(result).next()?, incoming: registers(operands).collect() })
    }
}

fn registers(text: &str) -> impl Iterator<Item = String> {
    let is_register = |word: &&str| word.strip_prefix('%').is_some_and(|it| it.parse::<u32>().is_ok());
    text.split([' ', ',', ':']).filter(is_register).map(str::to_owned)
}
