//! Calls GitHub's API with a token that the sandbox never lets it see.

use executa::{Arguments, Context, Credential, Error, Executa, Result, Value, json, tool};
use serde::Deserialize;

const TOKEN: &str = "GITHUB_TOKEN";

#[derive(Deserialize, Arguments)]
struct OpenIssues {
    /// As owner/name.
    repository: String,
}

#[derive(Deserialize)]
struct Issue {
    number: u64,
    title: String,
    /// GitHub lists pull requests as issues too.
    pull_request: Option<Value>,
}

/// Lists the newest open issues of a repository.
#[tool]
fn open_issues(cx: &Context, args: OpenIssues) -> Result<Value> {
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !args.repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
        return Err(Error::new("give the repository as owner/name"));
    }
    let token = cx.credential(TOKEN).ok_or_else(|| Error::new("set the credential GITHUB_TOKEN"))?;
    let api = std::env::var("GITHUB_API_URL").unwrap_or_else(|_| "https://api.github.com".into());
    let response = cx
        .http()
        .get(&format!("{api}/repos/{}/issues", args.repository))
        .header("Authorization", &format!("Bearer {token}"))
        .header("User-Agent", env!("CARGO_PKG_NAME"))
        .send()?;
    if response.status != 200 {
        return Err(Error::new(format!("GitHub answered {}: {}", response.status, response.text())));
    }
    let issues = response.json::<Vec<Issue>>()?.into_iter().filter(|issue| issue.pull_request.is_none());
    let issues: Vec<_> = issues.map(|issue| json!({ "number": issue.number, "title": issue.title })).collect();
    Ok(json!({ "issues": issues }))
}

fn main() {
    Executa::new("github-issues", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .display_name("GitHub issues")
        .credential(Credential::new(TOKEN, "A token that may read issues."))
        .tool::<open_issues>()
        .serve();
}
