//! The sessions that clients name with `session_id`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use staffa_engine::{Engine, Session};
use staffa_types::{Result, bail};

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Slot>>);

enum Slot {
    Idle { session: Session, expires: Instant },
    Busy,
}

impl Sessions {
    /// Locks the session until [`Self::put_back`]. An absent one is made, unless it `must_exist`.
    pub fn take(&self, engine: &Engine, id: &str, must_exist: bool) -> Result<Session> {
        let mut slots = self.0.lock();
        match slots.insert(id.into(), Slot::Busy) {
            Some(Slot::Busy) => bail!(SESSION_IS_LOCKED, "Session {id} is locked by a concurrent client"),
            Some(Slot::Idle { session, expires }) if expires > Instant::now() => Ok(session),
            _ if must_exist => {
                slots.remove(id);
                bail!(SESSION_NOT_FOUND, "Session {id} not found")
            }
            _ => Ok(engine.session()),
        }
    }

    pub fn put_back(&self, id: String, session: Session, timeout: Duration) {
        self.0.lock().insert(id, Slot::Idle { session, expires: Instant::now() + timeout });
    }

    pub async fn keep_sweeping(&self) {
        loop {
            tokio::time::sleep(Duration::from_secs(10)).await;
            let now = Instant::now();
            self.0.lock().retain(|_, slot| !matches!(slot, Slot::Idle { expires, .. } if *expires <= now));
        }
    }
}
