//! Spells options as the command-line flags that select them.

use crate::Options;
use crate::report::setting::is_every_space;
use crate::report::text::Word;

/// For each of two sets of options, the flags that set it apart from the other.
pub(crate) fn labels(settings: [&Options; 2]) -> [String; 2] {
    let flags = settings.map(flags);
    [0, 1].map(|side| {
        let own: Vec<_> =
            flags[side].iter().filter(|flag| !flags[1 - side].contains(flag)).cloned().collect();
        if own.is_empty() { "the same settings".to_owned() } else { own.join(" ") }
    })
}

#[cfg(feature = "cli")]
pub(crate) fn differ_only_in_sret([before, after]: [&Options; 2]) -> bool {
    flags(before) == flags(&Options { sret: before.sret.clone(), ..after.clone() })
}

/// The flags that all the settings share, except for defaults and those that a report's heading gives.
#[cfg(feature = "cli")]
pub(crate) fn shared_flags(settings: &[&Options]) -> String {
    let Options { llvm, sret, spaces, cpu, .. } = settings[0].clone();
    let said = flags(&Options { llvm, sret, spaces, cpu, ..Options::default() });
    let is_shared = |flag: &String| settings.iter().all(|options| flags(options).contains(flag));
    let shared = flags(settings[0]).into_iter().filter(|flag| is_shared(flag) && !said.contains(flag));
    shared.collect::<Vec<_>>().join(" ")
}

fn flags(options: &Options) -> [String; 13] {
    let or_default = |value: Option<String>| value.unwrap_or_else(|| "(default)".to_owned());
    [
        format!("--llvm {}", options.llvm),
        format!("--mcpu {}", or_default((!options.cpu.is_default()).then(|| options.cpu.to_string()))),
        format!("--mattr {}", or_default(Some(options.features.clone()).filter(|list| !list.is_empty()))),
        format!("--mtriple {}", or_default(options.triple.clone())),
        if is_every_space(&options.spaces) {
            "--space all".to_owned()
        } else {
            let names: Vec<_> = options.spaces.iter().map(|space| Word(space).to_string()).collect();
            format!("--space {}", names.join(","))
        },
        format!("-O{}", options.opt_level),
        format!("--sret {}", options.sret),
        format!("--sret-fact {}", or_default(options.sret_fact.map(|fact| fact.to_string()))),
        format!("--precision {}", Word(options.precision)),
        if options.with.is_empty() {
            "(no experiment)".to_owned()
        } else {
            format!("--with {}", options.with)
        },
        match &options.assume[..] {
            [] => "(no assumption)".to_owned(),
            all => all.iter().map(|it| format!("--assume {it}")).collect::<Vec<_>>().join(" "),
        },
        format!("--max-depth {}", options.max_depth),
        (if options.sign_check { "(sign check)" } else { "--no-sign-check" }).to_owned(),
    ]
}
