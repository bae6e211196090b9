//! Where a reverse message goes, and what the host does with it on the way.

use crate::protocol::methods;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// `sandbox/http`, which the host answers. The connector checks its grant.
    Host,
    /// Gives up such a request.
    Cancel,
    Anna(Service),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    /// Needs no grant.
    Progress,
    /// May stream frames before its reply.
    AgentRun,
    /// Its reply holds a secret.
    Token,
    Other,
}

impl Target {
    pub fn of(method: &str) -> Self {
        match method {
            methods::HTTP => Self::Host,
            methods::HTTP_CANCEL => Self::Cancel,
            methods::PROGRESS => Self::Anna(Service::Progress),
            methods::SESSION_RUN => Self::Anna(Service::AgentRun),
            methods::GET_TOKEN => Self::Anna(Service::Token),
            _ => Self::Anna(Service::Other),
        }
    }

    pub fn needs_a_capability(self) -> bool {
        !matches!(self, Self::Host | Self::Cancel | Self::Anna(Service::Progress))
    }

    pub fn replier(self) -> Replier {
        match self {
            Self::Host | Self::Cancel => Replier::Host,
            Self::Anna(_) => Replier::Anna,
        }
    }
}

/// Keeps Anna from answering a call that was never sent to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replier {
    Host,
    Anna,
}
