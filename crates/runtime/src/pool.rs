//! The standing threads.
//!
//! A statement always works on its own thread, and pool threads join it when they are free. So a short query never
//! waits behind a long one, and an offer that nobody took up is simply withdrawn.

#![allow(unsafe_code)]

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Once};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// Any thread that runs statements needs this much stack for the deepest expression that the parser accepts.
pub const STACK_BYTES: usize = 64 << 20;

pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// The threads of one statement.
pub(crate) struct Team {
    /// How many more pool threads it may borrow. Like the counts in [`Offer`], it changes only under the pool's lock.
    allowance: AtomicUsize,
    changed: Condvar,
}

struct Offer {
    team: Arc<Team>,
    /// Whether the work never waits for its team, so that a waiting member can take it up.
    independent: bool,
    vacancies: AtomicUsize,
    working: AtomicUsize,
    work: &'static (dyn Fn() + Sync),
}

static OFFERS: Mutex<Vec<Arc<Offer>>> = Mutex::new(Vec::new());
static OFFERED: Condvar = Condvar::new();

impl Team {
    pub fn new(threads: usize) -> Arc<Self> {
        Arc::new(Self { allowance: (threads - 1).into(), changed: Condvar::new() })
    }

    /// Runs `work` here and on up to `helpers` other threads, and returns when all have left it. It must not panic.
    pub fn share(self: &Arc<Self>, helpers: usize, independent: bool, work: &(dyn Fn() + Sync)) {
        if helpers == 0 {
            return work();
        }
        start_threads();
        // SAFETY: `work` is called only through the offer, by threads counted in `working`. `Withdrawal` takes the offer
        // off the list and waits for that count to reach zero before this frame ends, even by unwinding.
        let lent = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
        let offer = Arc::new(Offer {
            team: self.clone(),
            independent,
            vacancies: helpers.into(),
            working: 0.into(),
            work: lent,
        });
        OFFERS.lock().push(offer.clone());
        let _withdrawal = Withdrawal(offer);
        OFFERED.notify_all();
        self.changed.notify_all();
        work();
    }

    /// Does the team's independent work, or sleeps, until `ready`. Whoever makes it true calls [`Self::wake`].
    pub fn help_until(self: &Arc<Self>, ready: &dyn Fn() -> bool) {
        let mut offers = OFFERS.lock();
        while !ready() {
            let open = |offer: &&Arc<Offer>| offer.independent && Arc::ptr_eq(&offer.team, self) && offer.is_open();
            match offers.iter().find(open).cloned() {
                Some(offer) => offer.take_up(&mut offers),
                None => self.changed.wait(&mut offers),
            }
        }
    }

    pub fn wake(&self) {
        let _offers = OFFERS.lock();
        self.changed.notify_all();
    }
}

impl Offer {
    fn is_open(&self) -> bool {
        self.vacancies.load(Relaxed) > 0
    }

    fn take_up(&self, offers: &mut MutexGuard<'_, Vec<Arc<Offer>>>) {
        self.vacancies.fetch_sub(1, Relaxed);
        self.working.fetch_add(1, Relaxed);
        MutexGuard::unlocked(offers, self.work);
        // A thread leaves shared work only when there is none left to claim.
        self.vacancies.store(0, Relaxed);
        self.working.fetch_sub(1, Relaxed);
        self.team.changed.notify_all();
    }
}

struct Withdrawal(Arc<Offer>);

impl Drop for Withdrawal {
    fn drop(&mut self) {
        OFFERS.lock().retain(|offer| !Arc::ptr_eq(offer, &self.0));
        self.0.team.help_until(&|| self.0.working.load(Relaxed) == 0);
    }
}

fn start_threads() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        for _ in 1..cores().max(2) {
            // Statements still finish, on their own threads, if the system grants none.
            let _ = std::thread::Builder::new().name("worker".into()).stack_size(STACK_BYTES).spawn(serve);
        }
    });
}

fn serve() {
    let mut offers = OFFERS.lock();
    loop {
        let open = offers.iter().filter(|offer| offer.is_open() && offer.team.allowance.load(Relaxed) > 0);
        match open.min_by_key(|offer| offer.working.load(Relaxed)).cloned() {
            Some(offer) => {
                offer.team.allowance.fetch_sub(1, Relaxed);
                offer.take_up(&mut offers);
                offer.team.allowance.fetch_add(1, Relaxed);
            }
            None => OFFERED.wait(&mut offers),
        }
    }
}
