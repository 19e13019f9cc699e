//! What a log shows only in the machine code that follows a function's last block.

use hashbrown::HashMap;

/// The line above that machine code, and the one below it.
pub(super) const START: &str = "*** MachineFunction at end of ISel ***";
pub(super) const END: &str = "# End machine code";

#[derive(Default)]
pub(crate) struct MachineFunction {
    pub phis: Vec<Phi>,
    pub fixed_objects: FixedObjects,
}

/// The stack objects whose place the calling convention fixes, by their indices as they are printed.
pub(crate) type FixedObjects = HashMap<String, FixedObject>;

#[derive(Clone, Copy)]
pub(crate) struct FixedObject {
    /// Its distance from the stack pointer on entry.
    pub offset: i32,
    pub align: u32,
}

impl MachineFunction {
    pub(super) fn read(&mut self, line: &str) {
        self.phis.extend(Phi::parse(line));
        self.fixed_objects.extend(fixed_object(line));
    }
}

/// Reads a line such as `fi#-2: size=4, align=4, fixed, at location [SP+8]`.
fn fixed_object(line: &str) -> Option<(String, FixedObject)> {
    let (index, rest) = line.strip_prefix("fi#")?.split_once(": size=")?;
    let (align, offset) =
        rest.split_once("align=")?.1.strip_suffix(']')?.split_once(", fixed, at location [SP")?;
    let offset = if offset.is_empty() { 0 } else { offset.parse().ok()? };
    Some((index.to_owned(), FixedObject { offset, align: align.parse().ok()? }))
}

pub(crate) struct Phi {
    /// The virtual register that it defines, such as `%3`.
    pub register: String,
    pub incoming: Vec<String>,
}

impl Phi {
    /// Reads a line such as `%3:gr32 = PHI %1:gr32, %bb.0, %7:gr32, %bb.2`.
    fn parse(line: &str) -> Option<Self> {
        let (result, operands) = line.split_once(" = PHI ")?;
        let operands = operands.split(';').next()?;
        Some(Self { register: registers(result).next()?, incoming: registers(operands).collect() })
    }
}

fn registers(text: &str) -> impl Iterator<Item = String> {
    let is_register = |word: &&str| word.strip_prefix('%').is_some_and(|it| it.parse::<u32>().is_ok());
    text.split([' ', ',', ':']).filter(is_register).map(str::to_owned)
}
