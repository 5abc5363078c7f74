//! The walk from an endpoint through its backups, for one call.

use super::{Backend, is_local};
use crate::engine::config::Profile;
use crate::engine::{Error, Result};

pub struct Failover {
    profile: Profile,
    backend: Backend,
    preset: String,
    /// The endpoints that have failed, and why.
    failed: Vec<(String, String)>,
}

impl Failover {
    pub fn new(profile: &Profile, endpoint: &str, preset: &str) -> Result<Self> {
        Ok(Self {
            backend: Backend::resolve(profile, endpoint)?,
            profile: profile.clone(),
            preset: preset.to_owned(),
            failed: Vec::new(),
        })
    }

    /// The endpoint to call now.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    pub fn preset(&self) -> &str {
        &self.preset
    }

    pub fn has_backup(&self) -> bool {
        !self.backend.endpoint.backup.is_empty()
    }

    /// Goes on to the backup after `error`, or gives the final error if there is none to use.
    pub fn advance(&mut self, error: Error) -> Result<()> {
        if !self.has_backup() {
            return Err(self.after_failures(&self.backend.name, error));
        }
        let Backend { name, endpoint, .. } = self.backend.clone();
        let cause = naming(&name, error.cause());
        self.failed.push((name, cause));

        let backup = self.backup(&endpoint.backup);
        self.backend = backup.map_err(|error| self.after_failures(&endpoint.backup, error))?;
        if !endpoint.backup_preset.is_empty() {
            self.preset.clone_from(&endpoint.backup_preset);
        }
        Ok(())
    }

    /// The final error, for when no backup may take over.
    pub fn give_up(self, error: Error) -> Error {
        self.after_failures(&self.backend.name, error)
    }

    fn backup(&self, name: &str) -> Result<Backend> {
        if self.failed.iter().any(|(tried, _)| tried == name) {
            return Err(Error::config(format!(
                "endpoint \"{name}\" is the next backup, but has been tried: the backups form a circle."
            )));
        }
        let backup = Backend::resolve(&self.profile, name)?;
        if !backup.endpoint.allow_remote_backup && !is_local(&backup.endpoint.url) {
            return Err(Error::config(format!(
                "endpoint \"{name}\" was not tried, because it is outside the local network. To let \
                 it take over, set allowRemoteBackup in {}.",
                self.profile.endpoint_path(name)
            )));
        }
        Ok(backup)
    }

    /// The `error` of the endpoint `name`, with a line for each failure before it.
    fn after_failures(&self, name: &str, error: Error) -> Error {
        if self.failed.is_empty() {
            return error;
        }
        error.reworded(|last| {
            let mut lines = vec!["no endpoint gave a reply.".to_owned()];
            lines.extend(self.failed.iter().map(|(_, cause)| cause.clone()));
            lines.push(naming(name, last));
            lines.join("\n- ")
        })
    }
}

/// A call's error names its endpoint already; that of a missing preset does not.
fn naming(name: &str, cause: &str) -> String {
    let subject = format!("endpoint \"{name}\"");
    if cause.starts_with(&subject) {
        cause.to_owned()
    } else {
        format!("{subject}: {cause}")
    }
}
