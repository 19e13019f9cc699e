//! Running one job over many files.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::input;
use super::logs::{Content, with_content};
use super::reading::ReadingFlags;
use super::status::{self, Status};
use crate::Result;
use crate::support::parallel;

/// A run that ends sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// The IR that a command reads.
#[derive(clap::Args)]
pub struct Paths {
    /// LLVM IR or bitcode, folders to search for .ll files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Paths {
    /// Runs `work` on each file's name and text. See [`map_files`].
    pub fn map<T: Send>(
        &self,
        reading: &ReadingFlags,
        work: impl Fn(&str, &str) -> Result<T> + Sync,
    ) -> (Vec<T>, Status) {
        self.map_paths(|path| reading.with_ir(path, |text| work(&input::name(path), text)))
    }

    /// As [`Self::map`], for a command that also reads logs.
    pub fn map_contents<T: Send>(
        &self,
        reading: &ReadingFlags,
        work: impl Fn(&str, Content) -> Result<T> + Sync,
    ) -> (Vec<T>, Status) {
        self.map_paths(|path| with_content(path, reading, |content| work(&input::name(path), content)))
    }

    pub fn map_paths<T: Send>(&self, work: impl Fn(&Path) -> Result<T> + Sync) -> (Vec<T>, Status) {
        const EXTENSIONS: [&str; 2] = ["ll", "bc"];
        let files = self.paths.iter().flat_map(|path| {
            let mut files = input::files(path, &EXTENSIONS);
            input::keep_first_kind(path, &mut files, &EXTENSIONS, |other| {
                format!("name the .{other} files to read them")
            });
            files
        });
        map_files(&files.collect::<Vec<_>>(), work)
    }
}

/// Runs `work` on the files in parallel, and gives the results in their order.
/// A file that fails is reported and left out, and makes the status [`Status::BadInput`].
pub fn map_files<T: Send>(
    files: &[Result<PathBuf>],
    work: impl Fn(&Path) -> Result<T> + Sync,
) -> (Vec<T>, Status) {
    let progress = (files.len() > 1 && std::io::stderr().is_terminal()).then(|| progress_bar(files.len()));
    let size = |file: &Result<PathBuf>| file.iter().flat_map(|path| path.metadata()).map(|it| it.len()).sum();
    let results = parallel::map_largest_first(files, size, |file| {
        let result = file.clone().and_then(|path| work(&path));
        if let Some(bar) = &progress {
            if bar.is_hidden() && bar.elapsed() > PROGRESS_DELAY {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(1);
        }
        result
    });
    progress.inspect(|bar| bar.finish_and_clear());
    let mut worst = Status::Done;
    let kept =
        results.into_iter().filter_map(|result| result.map_err(|cause| worst = status::error(cause)).ok());
    (kept.collect(), worst)
}

fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left");
    ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"))
}
