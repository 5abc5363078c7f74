//! The command's options. Their doc comments are its help.

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand};

use crate::app::publish::SETUP_ZIP;

/// Tests, runs, serves and packs LLM workflows.
#[derive(Parser)]
#[command(
    name = "tabloom",
    version,
    after_help = "The server's key is taken from TABLOOM_API_KEY.\nExit status: 0 passed, 1 failed, 2 could not run."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a sheet, or the setup's own suites, and print the scoreboard
    Test(TestOptions),
    /// Stream one reply
    Run(RunOptions),
    /// List the setup's problems
    Check(SetupOptions),
    /// Offer the workflows as the models of an OpenAI server
    Serve(ServeOptions),
    /// Index a folder of documents, and write the setup of a site that answers from them
    Pack(PackOptions),
}

#[derive(Args)]
pub(super) struct SetupOptions {
    /// A folder that holds Configs, an exported zip, or one workflow's JSON file
    #[arg(long, value_name = "PATH", default_value = ".")]
    pub setup: String,
    /// The workflow to run [default: the user's]
    #[arg(long, value_name = "NAME")]
    pub workflow: Option<String>,
    /// The file in Configs/Users [default: the current user]
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    /// Use this server for every endpoint
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,
    /// Use this model for every endpoint. `test` compares several [default: the server's first]
    #[arg(long = "model", value_name = "NAME")]
    pub models: Vec<String>,
    /// Let models call the tools of MCP servers
    #[arg(long)]
    pub allow_tools: bool,
}

#[derive(Args)]
pub(super) struct TestOptions {
    /// A CSV, TSV or XLSX file [default: all in Configs/Tests]
    pub sheet: Option<String>,
    #[command(flatten)]
    pub setup: SetupOptions,
    /// The model or endpoint that judges for every column [default: the first column's]
    #[arg(long, value_name = "NAME")]
    pub judge: Option<String>,
    /// The model or endpoint that embeds for `similar` checks
    #[arg(long, value_name = "NAME")]
    pub embeddings: Option<String>,
    /// A check for all rows, such as 'label: {{category}}'
    #[arg(long = "check", value_name = "CELL")]
    pub checks: Vec<String>,
    /// Calls at a time [default: 4]
    #[arg(long, value_name = "N", value_parser = count(1000))]
    pub jobs: Option<usize>,
    /// Runs of each row
    #[arg(long, value_name = "N", default_value = "1", value_parser = count(100))]
    pub repeat: usize,
    /// Fail below this share of passes, such as 0.9 [default: 1, or 0 with --baseline]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub min: Option<f64>,
    /// Fail if a row that passed in this earlier JSON does not pass now
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<String>,
    /// Write the results as .json, .csv or JUnit .xml. It can be repeated
    #[arg(long = "out", value_name = "FILE")]
    pub outs: Vec<String>,
    /// Run rows that change the outside world, as with a POST
    #[arg(long)]
    pub allow_effects: bool,
}

#[derive(Args)]
pub(super) struct RunOptions {
    /// The user's message [default: standard input]
    pub message: Option<String>,
    #[command(flatten)]
    pub setup: SetupOptions,
    /// Print each node and its output, on standard error
    #[arg(long)]
    pub steps: bool,
}

#[derive(Args)]
pub(super) struct ServeOptions {
    #[command(flatten)]
    pub setup: SetupOptions,
    /// The address to listen on. Any but a loopback one needs --key
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: String,
    /// The port to listen on. 0 takes a free one
    #[arg(long, default_value = "5757")]
    pub port: u16,
    /// The key that clients must send
    #[arg(long)]
    pub key: Option<String>,
    /// Accept requests under this host name
    #[arg(long = "allow-host", value_name = "NAME")]
    pub allowed_hosts: Vec<String>,
    /// Accept requests from pages of this origin, such as https://chat.example.org
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    pub allowed_origins: Vec<String>,
    /// Keep memories and saved files in this folder
    #[arg(long, value_name = "DIR")]
    pub state: Option<String>,
}

#[derive(Args)]
pub(super) struct PackOptions {
    /// A folder that holds Configs, an exported zip, or one workflow's JSON file [default: this folder, or else the samples]
    #[arg(long, value_name = "PATH")]
    pub setup: Option<String>,
    /// The workflow to publish [default: the site's, or else one that searches documents]
    #[arg(long, value_name = "NAME")]
    pub workflow: Option<String>,
    /// The file in Configs/Users [default: the current user]
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    /// The Markdown, text, HTML, PDF and DOCX files that replace the workflow's documents
    #[arg(long, value_name = "DIR")]
    pub documents: Option<String>,
    /// Where the pages of those documents are, such as https://example.org/docs/
    #[arg(long, value_name = "URL", requires = "documents")]
    pub address: Option<String>,
    /// The zip to write
    #[arg(long, value_name = "FILE", default_value = SETUP_ZIP)]
    pub out: String,
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    (1..=most).into()
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|it: f64| it / 100.0),
        None => text.parse(),
    };
    let share = share.ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("write a share from 0 to 1, such as 0.9, or 90%")
}
