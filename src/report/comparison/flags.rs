//! Settings as the flags that give them.

use crate::report::text::Word;
use crate::{Options, Space};

/// For each setting, the flags in which it differs from the other.
pub(crate) fn labels(settings: [&Options; 2]) -> [String; 2] {
    let flags = settings.map(flags);
    [0, 1].map(|side| {
        let own: Vec<_> =
            flags[side].iter().filter(|flag| !flags[1 - side].contains(flag)).cloned().collect();
        if own.is_empty() { "the same settings".to_owned() } else { own.join(" ") }
    })
}

/// The flags that all the settings have, but for defaults.
#[cfg(feature = "cli")]
pub(crate) fn shared_flags(settings: &[&Options]) -> String {
    let (first, defaults) = (settings[0], flags(&Options::default()));
    let is_shared = |flag: &String| settings.iter().all(|options| flags(options).contains(flag));
    let target = flags(first).into_iter().filter(|flag| is_shared(flag) && !defaults.contains(flag));
    let reading = [first.run_lines.then_some("--run-lines"), first.passes.as_ref().map(|_| "--passes")];
    target.chain(reading.into_iter().flatten().map(String::from)).collect::<Vec<_>>().join(" ")
}

fn flags(options: &Options) -> [String; 12] {
    let or_default = |value: Option<String>| value.unwrap_or_else(|| "(default)".to_owned());
    [
        format!("--mcpu {}", options.cpu),
        format!("--mattr {}", or_default(Some(options.features.clone()).filter(|list| !list.is_empty()))),
        format!("--mtriple {}", or_default(options.triple.clone())),
        if Space::ALL.iter().all(|space| options.spaces.contains(space)) {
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
