//! A builder's panic names the line that called it. The hook is the process's, so this stands apart from
//! the tests that expect panics of their own.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use bitdag::dag::{Arena, CHAIN, Dag, I32, I64, Memory, PRIVATE, Reg};

static FILES: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[test]
fn a_builder_blames_its_caller() {
    let arena = Arena::new();
    let (mut dag, foreign) = (Dag::new(&arena), Dag::new(&arena).constant(1, I32));
    let (word, wide) = (dag.constant(1, I32), dag.constant(1, I64));
    let mistakes: [&dyn Fn(&mut Dag); 7] = [
        &|dag| _ = dag.add(word, wide),
        &|dag| _ = dag.add(foreign, word),
        &|dag| _ = dag.assert_zext(word, 40),
        &|dag| _ = dag.constant(0, CHAIN),
        &|dag| _ = dag.copy_to_reg(word, Reg(0), word),
        &|dag| _ = dag.store(word, word, word, Memory::new(I32, PRIVATE, 4)),
        &|dag| dag.set_root(foreign),
    ];
    let usual = panic::take_hook();
    panic::set_hook(Box::new(|info| {
        FILES.lock().unwrap().extend(info.location().map(|it| it.file().to_owned()))
    }));
    for mistake in mistakes {
        _ = panic::catch_unwind(AssertUnwindSafe(|| mistake(&mut dag)));
    }
    panic::set_hook(usual);
    assert_eq!(*FILES.lock().unwrap(), [file!(); 7]);
}
