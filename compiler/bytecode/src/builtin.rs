//! The built-in functions: their names and argument counts. The VM gives them meaning.

use std::ops::RangeInclusive;

macro_rules! builtins {
    ($($variant:ident $name:literal $arity:expr;)*) => {
        /// A function that the language provides. It has no frame and is never counted as a call.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $($variant),* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Builtin::$variant => $name),* }
            }

            /// How many arguments it takes.
            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Builtin::$variant => $arity),* }
            }
        }
    };
}

builtins! {
    Print "print" 0..=usize::MAX;
    Input "input" 0..=0;
    Len "len" 1..=1;
    Push "push" 2..=2;
    Pop "pop" 1..=1;
    Keys "keys" 1..=1;
    Remove "remove" 2..=2;
    Join "join" 2..=2;
    Split "split" 2..=2;
    Str "str" 1..=1;
    Int "int" 1..=1;
    Float "float" 1..=1;
    Type "type" 1..=1;
    Abs "abs" 1..=1;
    Min "min" 1..=usize::MAX;
    Max "max" 1..=usize::MAX;
    Floor "floor" 1..=1;
    Ceil "ceil" 1..=1;
    Sqrt "sqrt" 1..=1;
    Random "random" 2..=2;
    Assert "assert" 1..=2;
    Depth "depth" 0..=0;
    Stack "stack" 0..=0;
    PrintStack "print_stack" 0..=0;
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|builtin| builtin.name() == name)
    }

    pub fn does_io(self) -> bool {
        matches!(self, Builtin::Print | Builtin::Input | Builtin::PrintStack)
    }

    /// Whether it changes the container that is its first argument.
    pub fn mutates(self) -> bool {
        matches!(self, Builtin::Push | Builtin::Pop | Builtin::Remove)
    }

    /// Whether its result depends on the live frames, and so on the `--tco` mode.
    pub fn sees_frames(self) -> bool {
        matches!(self, Builtin::Depth | Builtin::Stack | Builtin::PrintStack)
    }
}
