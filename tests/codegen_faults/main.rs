//! `regprops`, `dxil-types` and `rename-subregs`, mostly through the binary. Expected output was
//! recorded from LLVM, except that of `dxil-types`, which has no oracle.

mod dxil_types;
#[path = "../shared/mutation.rs"]
mod mutation;
mod regprops;
mod rename_subregs;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

use mutation::survives_mutation;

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
