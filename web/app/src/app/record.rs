//! What outlasts the page: kept work, share links and the report.

use statewalk_drawing::Run;
use yew::html::Scope;

use super::{App, Message};
use crate::browser::Link;
use crate::{drawing, work};

impl App {
    /// Each session has a record of its own, named in the address, so that tabs do not disturb each other.
    pub(super) fn keep(&self, link: &Scope<App>) {
        let Some(session) = self.session.as_ref().filter(|_| self.opening.is_none()) else { return };
        // A link that was only looked at must not push real work out of the storage.
        if session.is_linked && !session.is_touched {
            return;
        }
        let (id, files, work, is_linked) =
            (session.kept_as.clone(), session.files.clone(), session.work(), session.is_linked);
        let (link, session) = (link.clone(), session.id);
        yew::platform::spawn_local(async move {
            let is_kept = work::keep(&id, files, &work).await;
            let is_current = |app: &App| {
                app.opening.is_none() && app.session.as_ref().is_some_and(|now| now.id == session)
            };
            if link.get_component().is_some_and(|app| is_current(&app)) {
                Link::set(is_linked, is_kept.then_some(&id));
                link.send_message(Message::Kept(is_kept));
            }
        });
    }

    pub(super) fn share(&self, link: &Scope<App>) {
        let Some(session) = &self.session else { return };
        let (files, mut work) = (session.files.clone(), session.work());
        if let Some(shown) = &session.shown {
            let trace = || shown.trace.as_deref().cloned();
            (work.trace, work.step) = (work.trace.or_else(trace), Some(shown.step));
        }
        link.send_future(async move {
            match work::share_link(files, &work).await {
                Ok(address) => Message::Shared(Some(address)),
                Err(cause) => Message::Alert(Some(cause)),
            }
        });
    }

    pub(super) fn save_report(&self, link: &Scope<App>) {
        let Some(session) = &self.session else { return };
        let run = Run {
            files: Vec::new(),
            request: session.request(),
            report: session.report(),
            outline: session.outline.as_deref().cloned(),
            seconds: None,
            date: js_sys::Date::new_0().to_utc_string().as_string(),
        };
        let files = session.files.clone();
        link.send_future_batch(
            async move { Message::unless_failed(drawing::save_report(files, &run).await) },
        );
    }
}
