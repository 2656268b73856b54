//! A console for a machine that runs inside the test's own process.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use toyc_vm::Console;

/// Keeps the output, which clones share, and has no input.
#[derive(Clone, Default)]
pub struct Captured(Rc<RefCell<String>>);

impl Captured {
    pub fn take(&self) -> String {
        self.0.take()
    }
}

impl Console for Captured {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.0.borrow_mut().push_str(text);
        Ok(())
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        Ok(None)
    }
}
