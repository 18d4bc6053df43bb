//! What is known at one point of a method: whether it can be reached, and which variables have values (JLS 14.22, 16).

/// One bit for each variable in scope, by its place in the scope.
pub type Variables = u128;

#[derive(Clone, Copy)]
pub struct State {
    pub is_reachable: bool,
    /// The variables that are definitely assigned.
    pub assigned: Variables,
    /// The variables that are not definitely unassigned.
    pub touched: Variables,
}

impl State {
    pub const START: State = State { is_reachable: true, assigned: 0, touched: 0 };
    pub const UNREACHABLE: State = State { is_reachable: false, assigned: !0, touched: 0 };

    /// The state where two paths meet.
    pub fn join(self, other: State) -> State {
        State {
            is_reachable: self.is_reachable || other.is_reachable,
            assigned: self.assigned & other.assigned,
            touched: self.touched | other.touched,
        }
    }

    /// The state on the branch that a constant condition never takes. `if (false)` still counts as reachable.
    pub fn never(self) -> State {
        State { is_reachable: self.is_reachable, ..State::UNREACHABLE }
    }

    /// Forgets all but the first `count` variables.
    pub fn first(self, count: usize) -> State {
        State { assigned: self.assigned & first(count), touched: self.touched & first(count), ..self }
    }
}

pub fn first(count: usize) -> Variables {
    (1 << count) - 1
}
