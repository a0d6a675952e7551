//! The verifier as `js/worker-loop.js` calls it. Requests and answers cross as JSON text, so that
//! they are the command line's to the letter. A refusal is thrown as an `Error`.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use statewalk_report::Request;
use statewalk_verifier::{Check, ExportFormat, File, Project, Refusal, Simulator, is_model};
use statewalk_web_host::BrowserHost;
use wasm_bindgen::prelude::*;

/// A browser tab has far less than a workstation, and never gives memory back.
const DEFAULT_MEMORY_MEGABYTES: u32 = 1024;
/// Of the 4 GiB that wasm32 can address, the rest is for the model and the traces.
const MOST_MEMORY_MEGABYTES: u32 = 3072;

#[wasm_bindgen]
extern "C" {
    /// A panic ends in a bare trap, so the cause is handed over first.
    #[wasm_bindgen(js_name = statewalkPanicked)]
    fn panicked(message: &str);
}

/// Both binaries start with this.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
}

type Answer = Result<String, Refused>;

pub struct Refused(Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Refused {
        Refused(refusal)
    }
}

/// The error's `cause` is the JSON of the places that an editor should mark.
impl From<Refused> for JsValue {
    fn from(Refused(refusal): Refused) -> JsValue {
        let error = js_sys::Error::new(&refusal.to_string());
        error.set_cause(&serde_json::to_string(refusal.places()).expect("plain data").into());
        error.into()
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<File>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Files {
        Files::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        let file = File { name, bytes };
        // Of a folder, only the models are taken.
        if !file.name.contains('/') || is_model(&file) {
            self.0.push(file);
        }
    }

    pub fn load(self) -> Result<Model, Refused> {
        Ok(Model(Project::load(self.0)?))
    }
}

#[wasm_bindgen]
pub struct Model(Project);

#[wasm_bindgen]
impl Model {
    pub fn overview(&self) -> Answer {
        json(&self.0.overview())
    }

    pub fn validate(&self, request: &str) -> Answer {
        json(&self.0.validate(&read(request)?)?)
    }

    pub fn simulate(&self, request: &str, inputs: &str) -> Answer {
        statewalk_optional::begin();
        json(&self.0.simulate(&read(request)?, inputs)?)
    }

    pub fn export(&self, request: &str, format: &str) -> Answer {
        statewalk_optional::begin();
        let format = format.parse::<ExportFormat>().map_err(Refusal::because)?;
        json(&self.0.export(&read(request)?, format)?)
    }

    pub fn outline(&self, request: &str) -> Answer {
        json(&self.0.outline(&read(request)?)?)
    }

    pub fn replay(&self, request: &str, trace: &str) -> Answer {
        statewalk_optional::begin();
        json(&self.0.replay(&read(request)?, &parse("trace", trace)?)?)
    }

    pub fn watch(&self, request: &str, trace: &str, expressions: Vec<String>) -> Answer {
        statewalk_optional::begin();
        json(&self.0.watch(&read(request)?, &parse("trace", trace)?, &expressions)?)
    }

    pub fn simulator(&self, request: &str) -> Result<Simulation, Refused> {
        statewalk_optional::begin();
        Ok(Simulation(self.0.simulator(&read(request)?)?))
    }

    pub fn check(&self, request: &str) -> Result<Running, Refused> {
        let check = self.0.check(&read(request)?, Rc::new(BrowserHost::default()))?;
        Ok(Running { check, results_told: None })
    }
}

#[wasm_bindgen]
pub struct Simulation(Simulator);

#[wasm_bindgen]
impl Simulation {
    pub fn obey(&mut self, command: &str) -> Result<(), Refused> {
        statewalk_optional::begin();
        Ok(self.0.obey(&parse("command", command)?)?)
    }

    pub fn view(&self) -> Answer {
        statewalk_optional::begin();
        json(&self.0.view())
    }
}

#[wasm_bindgen]
pub struct Running {
    check: Check,
    results_told: Option<usize>,
}

#[wasm_bindgen]
impl Running {
    /// Works for a few milliseconds. Returns true once there is nothing more to do.
    pub fn advance(&mut self) -> bool {
        self.check.advance()
    }

    pub fn cancel(&mut self) {
        self.check.cancel();
    }

    pub fn progress(&self) -> Answer {
        json(&self.check.progress())
    }

    pub fn report(&self) -> Answer {
        json(&self.check.report())
    }

    /// The report, the first time and whenever more has been decided since.
    pub fn news(&mut self) -> Result<Option<String>, Refused> {
        let report = self.check.report();
        let told = self.results_told.replace(report.results.len());
        (told != self.results_told).then(|| json(&report)).transpose()
    }
}

fn read(request: &str) -> Result<Request, Refused> {
    let mut request: Request = parse("request", request)?;
    if *request.memory_limit_megabytes.get_or_insert(DEFAULT_MEMORY_MEGABYTES) > MOST_MEMORY_MEGABYTES {
        return Err(Refused(Refusal::because(format!(
            "A browser can give a check at most {MOST_MEMORY_MEGABYTES} MB. The command line can give more."
        ))));
    }
    Ok(request)
}

fn parse<T: DeserializeOwned>(what: &str, text: &str) -> Result<T, Refusal> {
    serde_json::from_str(text)
        .map_err(|error| Refusal::because(format!("The {what} cannot be read: {error}.")))
}

fn json(answer: &impl Serialize) -> Answer {
    Ok(serde_json::to_string(answer).map_err(Refusal::because)?)
}
