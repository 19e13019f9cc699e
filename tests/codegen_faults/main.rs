//! `regprops`, `dxil-types` and `rename-subregs`, mostly through the binary. Expected output was
//! recorded from LLVM, except that of `dxil-types`, which has no oracle.

mod dxil_types;
mod regprops;
mod rename_subregs;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

/// Runs `bitdag` in the project's root.
fn bitdag(arguments: &str, stdin: &str) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_bitdag"))
        .args(arguments.split_whitespace())
        .current_dir(ROOT)
        .env("NO_COLOR", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A bad option ends the process before it reads.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    /// The output, which must fit the command's schema.
    fn json(&self, command: &str) -> Value {
        let output = serde_json::from_str(&self.stdout).unwrap();
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        let schema = serde_json::from_str(&read(&format!("docs/schema/{command}.schema.json"))).unwrap();
        compiler.add_resource("file:///schema.json", schema).unwrap();
        let schema = compiler.compile("file:///schema.json", &mut schemas).unwrap();
        schemas.validate(&output, schema).unwrap_or_else(|error| panic!("{error:#}"));
        output
    }

    #[track_caller]
    fn assert_refused(&self, place: &str, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        let message = self.stderr.lines().next().unwrap();
        assert!(message.contains(place) && message.contains(cause), "{message}");
    }
}

/// Feeds `accepts` seeded damage to `text`. It must not panic, and must both accept and refuse some.
fn survives_mutation(text: &str, words: &[&str], accepts: impl Fn(&str) -> bool) {
    const ROUNDS: usize = 3000;
    let mut rng = fastrand::Rng::with_seed(7);
    let mut mutant = || {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let [at, from] = [(); 2].map(|()| rng.usize(..=chars.len()));
            let (end, until) =
                ((at + rng.usize(..6)).min(chars.len()), (from + rng.usize(..60)).min(chars.len()));
            match rng.u8(..4) {
                0 => drop(chars.drain(at..end)),
                1 => drop(chars.splice(at..at, chars[from..until].to_vec())),
                2 => drop(chars.splice(at..end, rng.choice(words).unwrap().chars())),
                // Another digit usually leaves the text valid, and so reaches past the reader.
                _ => chars[at..]
                    .iter_mut()
                    .filter(|c| c.is_ascii_digit())
                    .take(1)
                    .for_each(|c| *c = rng.digit(4)),
            }
        }
        String::from_iter(chars)
    };
    let accepted = (0..ROUNDS).filter(|_| accepts(&mutant())).count();
    assert!(0 < accepted && accepted < ROUNDS, "{accepted} accepted");
}
