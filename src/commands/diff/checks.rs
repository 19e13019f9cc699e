//! The accesses that a lit test expects, read from its `CHECK` lines.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::listing::{Extent, Listing};
use super::{Scope, assembly, machine, opcode};
use crate::driver::Run;
use crate::report::{Function, Report, Setting, Skipped};
use crate::support::limits::CHECK_REPEATS;
use crate::syntax::{ir, lit};
use crate::{Error, Form, Options, Result, Space};

const EXCERPT_NOTE: &str = "the CHECK lines are not a whole listing, so accesses may be missed";
const UNREAD_OFFSETS: &str = "some accesses are left out, since their CHECK lines do not give the offset";

impl Report {
    /// Reads the accesses in the `CHECK` lines of a lit test, which may hold assembly or MIR.
    ///
    /// Besides `prefixes`, it reads those that every `RUN` line with all of them also names, since
    /// that is where update scripts put the functions that several runs share. If no line has them
    /// all, each is read apart. A function starts at a `-LABEL` line, so a test that has none gives
    /// an empty report.
    /// It takes the spaces and the processor of `options`.
    ///
    /// # Errors
    /// If a `RUN` line is malformed, or the `-COUNT` directives pass a limit.
    pub fn from_checks(text: &str, prefixes: &[&str], options: &Options) -> Result<Self> {
        let scope = Scope::new(options, options.cpu);
        let file_checks = lit::check_prefixes(text)?;
        let with_companions = |wanted: &[&str]| {
            let sets = file_checks.iter().map(|names| BTreeSet::from_iter(names.iter().map(String::as_str)));
            let matching = sets.filter(|names| wanted.iter().all(|prefix| names.contains(prefix)));
            matching.reduce(|shared, names| &shared & &names)
        };
        let is_named = |prefix: &&str| with_companions(&[prefix]).is_some();
        match with_companions(prefixes) {
            Some(all) => Self::read_checks(text, scope, &all, &Setting::default()),
            None if prefixes.iter().all(is_named) => {
                let apart = prefixes.iter().map(|&prefix| {
                    let setting = Setting { prefixes: vec![prefix.to_owned()], ..Setting::default() };
                    Self::read_checks(text, scope, &with_companions(&[prefix]).unwrap_or_default(), &setting)
                });
                apart.collect()
            }
            None => {
                let all =
                    prefixes.iter().flat_map(|&prefix| with_companions(&[prefix]).unwrap_or([prefix].into()));
                Self::read_checks(text, scope, &all.collect(), &Setting::default())
            }
        }
    }

    /// Reads the `CHECK` lines of a lit test separately for each `RUN` line that selects for AMDGPU with
    /// SelectionDAG. The other lines that run `llc` are `skipped`.
    ///
    /// # Errors
    /// As [`Self::from_checks`].
    pub fn from_run_lines(text: &str, spaces: &[Space]) -> Result<Self> {
        let (lines, triple) = (lit::llc_runs(text)?, ir::triple_of(text));
        let options = Options { spaces: spaces.to_vec(), ..Options::default() };
        let (mut report, mut seen) = (Self::default(), HashSet::new());
        report.skipped.extend(lines.is_empty().then(Run::none));
        for line in &lines {
            let run = match Run::of(line, triple, &[&options]) {
                Ok(run) => run,
                Err(skipped) => {
                    report.skipped.push(skipped);
                    continue;
                }
            };
            let (mut is_repeat, earlier) = (false, report.functions.len());
            for prefixes in &line.checks {
                let names = BTreeSet::from_iter(prefixes.iter().map(String::as_str));
                if !seen.insert((run.setting.flags.clone(), names.clone())) {
                    is_repeat = true;
                    continue;
                }
                let own = &run.options[0];
                let (cpu, scope) = (own.cpu.to_string(), Scope::stated(own, own.cpu, &own.features));
                let setting = Setting { cpu, prefixes: prefixes.clone(), ..run.setting.clone() };
                let read = Self::read_checks(text, scope, &names, &setting)?;
                report.functions.extend(read.functions);
                report.skipped.extend(read.skipped);
            }
            if !is_repeat && report.functions.len() == earlier {
                let why = "no -LABEL line of its own names a function";
                report.skipped.push(Skipped::run_line(Some(line.line), why));
            }
        }
        Ok(report)
    }

    fn read_checks(text: &str, scope: Scope, prefixes: &BTreeSet<&str>, setting: &Setting) -> Result<Self> {
        let mut directives =
            directives(text).filter(|directive| prefixes.contains(directive.prefix)).peekable();
        let (mut functions, mut open, mut repeats) = (Vec::new(), None, 0);
        while let Some(Directive { kind, pattern, line, .. }) = directives.next() {
            let mut pattern = pattern.to_owned();
            while let Some(more) = directives.next_if(|next| next.kind == Kind::Same) {
                pattern.extend([" ", more.pattern]);
            }
            match (kind, &mut open) {
                (Kind::Label, open) => {
                    let symbol = symbol(&pattern);
                    if !symbol.as_deref().is_some_and(assembly::is_local) {
                        functions.extend(std::mem::replace(
                            open,
                            symbol.map(|symbol| FunctionChecks::new(&symbol)),
                        ));
                    }
                }
                (Kind::Match(times), Some(function)) => {
                    repeats = times.saturating_sub(1).saturating_add(repeats);
                    if repeats > CHECK_REPEATS {
                        let message =
                            format!("COUNT directives repeat more than the limit of {CHECK_REPEATS} lines");
                        return Err(Error::on_line(text, line, message));
                    }
                    function.read(&pattern, line, times, scope);
                }
                _ => {}
            }
        }
        functions.extend(open);
        let setting = Setting { spaces: scope.setting().spaces, ..setting.clone() };
        let is_partial = functions.iter().any(|checks| !checks.notes.is_empty());
        let skipped = is_partial.then(|| Skipped::function("", setting.clone(), UNREAD_OFFSETS));
        let finished = |checks: FunctionChecks| Function { setting: setting.clone(), ..checks.finish(scope) };
        let functions = functions.into_iter().map(finished).collect();
        Ok(Self { functions, skipped: Vec::from_iter(skipped), ..Self::default() })
    }
}

/// The prefixes that label a function.
#[cfg(feature = "cli")]
pub(crate) fn label_prefixes(text: &str) -> BTreeSet<&str> {
    directives(text).filter(|it| it.kind == Kind::Label).map(|it| it.prefix).collect()
}

/// Whether any line has a prefix that FileCheck holds against the output of `llc`.
#[cfg(feature = "cli")]
pub(crate) fn has_checks(text: &str) -> Result<bool> {
    let prefixes: HashSet<_> =
        lit::llc_runs(text)?.into_iter().flat_map(|run| run.checks).flatten().collect();
    Ok(directives(text).any(|directive| prefixes.contains(directive.prefix)))
}

struct Directive<'a> {
    prefix: &'a str,
    kind: Kind,
    pattern: &'a str,
    line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Label,
    /// The pattern occurs this many times.
    Match(usize),
    /// The pattern continues the line before.
    Same,
    /// A `-NOT` or `-EMPTY` directive, which shows no instruction.
    Absent,
}

fn directives(text: &str) -> impl Iterator<Item = Directive<'_>> {
    text.lines().zip(1..).filter_map(|(text, line)| {
        let after_code = || Some(text.split_once(';')?.1);
        let comment = text.trim_start().strip_prefix([';', '#', '/']).or_else(after_code)?;
        let comment = comment.trim_start_matches([';', '#', '/']);
        let (name, pattern) = comment.trim_start().split_once(':')?;
        let name = name.strip_suffix("{LITERAL}").unwrap_or(name);
        let count =
            name.rsplit_once("-COUNT-").and_then(|(prefix, times)| Some((prefix, times.parse().ok()?)));
        let (prefix, kind) = match (count, name.rsplit_once('-')) {
            (Some((prefix, times)), _) => (prefix, Kind::Match(times)),
            (_, Some((prefix, "LABEL"))) => (prefix, Kind::Label),
            (_, Some((prefix, "NEXT" | "DAG"))) => (prefix, Kind::Match(1)),
            (_, Some((prefix, "SAME"))) => (prefix, Kind::Same),
            (_, Some((prefix, "NOT" | "EMPTY"))) => (prefix, Kind::Absent),
            _ => (name, Kind::Match(1)),
        };
        Some(Directive { prefix, kind, pattern: pattern.trim(), line })
    })
}

/// The function that a label names: `f:`, `{{^}}f:`, `name: f`, `@f` or a bare `f`.
fn symbol(pattern: &str) -> Option<String> {
    let literal = without_anchors(pattern);
    // In assembly, `@f` matches the comment beside the function's label.
    let literal = literal.trim().trim_start_matches([';', ' ']);
    let literal = literal.strip_prefix('@').map_or(literal, |name| name.trim_end_matches(['(', ':']));
    let is_bare =
        |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_.$-".contains(c));
    let in_mir =
        literal.strip_prefix("name:").map(|name| name.trim().trim_matches('\'')).filter(|it| !it.is_empty());
    in_mir.or_else(|| assembly::label(literal)).or(Some(literal).filter(is_bare)).map(str::to_owned)
}

fn without_anchors(pattern: &str) -> String {
    pattern.replace("{{^}}", "").replace("{{$}}", "")
}

struct FunctionChecks {
    listing: Listing,
    /// `Whole` once a line shows the entry block, at which update scripts start each listing.
    extent: Extent,
    /// A note for each access whose offset cannot be read.
    notes: Vec<String>,
}

impl FunctionChecks {
    fn new(symbol: &str) -> Self {
        Self { listing: Listing::new(symbol), extent: Extent::Excerpts, notes: Vec::new() }
    }

    fn read(&mut self, pattern: &str, line: usize, times: usize, scope: Scope) {
        let pattern = without_anchors(pattern);
        if pattern.contains("%bb.0:") || pattern.starts_with("bb.") {
            self.extent = Extent::Whole;
        }
        // A `-COUNT` pattern is parsed once for each repeat, so it is cut short to bound the work.
        let pattern = if times > 1 { &pattern[..pattern.floor_char_boundary(256)] } else { &pattern };
        if (0..times).try_for_each(|_| self.instruction(pattern, line, scope)).is_none() {
            self.notes.push(format!(
                "line {line}: the pattern does not give the offset, so the access is left out"
            ));
        }
    }

    /// Reads one pattern, of MIR or of assembly. It is `None` for an access whose offset cannot be read.
    fn instruction(&mut self, pattern: &str, line: usize, scope: Scope) -> Option<()> {
        let (code, memory) = pattern.split_once(" :: ").unwrap_or((pattern, ""));
        let is_machine =
            |word: &&str| word.starts_with(char::is_uppercase) && opcode::access(word, line).is_some();
        let after_results = code.rsplit_once(" = ").map_or(code, |(_, rest)| rest);
        let Some(name) = after_results.split([' ', '\t', '}']).find(is_machine) else {
            let bare = opcode::access(pattern, line).filter(|_| !pattern.contains([' ', '\t']));
            return match bare {
                Some(access) if access.form == Form::Mubuf => None,
                Some(access) => (!scope.wants_any(opcode::spaces(pattern, access.form))).then_some(()),
                None => self.listing.read(pattern, line, scope).ok(),
            };
        };
        let operands = after_results.split_once(name)?.1.split(',');
        let accesses = machine::accesses(name, operands, memory, line, scope)?;
        accesses.into_iter().for_each(|access| self.listing.push(access));
        Some(())
    }

    fn finish(mut self, scope: Scope) -> Function {
        if self.extent == Extent::Excerpts && self.listing.has_candidates() {
            self.notes.insert(0, EXCERPT_NOTE.to_owned());
        }
        Function { notes: self.notes, ..self.listing.finish(self.extent, scope) }
    }
}
