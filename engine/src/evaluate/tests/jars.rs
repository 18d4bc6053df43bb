//! The frameworks and libraries that these tests try.

use crate::project::Module;
use crate::testing::{Fixture, MOCKITO, jars};

pub const JUNIT_3: &[&str] = &["junit:junit:3.8.1"];
pub const TESTNG_6: &[&str] = &["org.testng:testng:6.14.3", "com.beust:jcommander:1.82"];
pub const TESTNG_7: &[&str] = &["org.testng:testng:7.10.2", "com.beust:jcommander:1.82", "org.slf4j:slf4j-api:1.7.36"];
pub const VINTAGE: &[&str] = &["org.junit.vintage:junit-vintage-engine:5.12.2"];
/// Versions of Jupiter, each with its platform's.
pub const PLATFORMS: [[&str; 2]; 3] = [["5.8.2", "1.8.2"], ["5.12.2", "1.12.2"], ["6.0.0", "6.0.0"]];
pub const FOR_ANY_PLATFORM: &[&str] =
    &["org.opentest4j:opentest4j:1.3.0", "org.apiguardian:apiguardian-api:1.1.2", "org.jspecify:jspecify:1.0.0"];
pub const SPRING_BOOT: &[&str] = &[
    "org.springframework.boot:spring-boot:3.1.12",
    "org.springframework.boot:spring-boot-test:3.1.12",
    "org.springframework:spring-aop:6.0.21",
    "org.springframework:spring-beans:6.0.21",
    "org.springframework:spring-context:6.0.21",
    "org.springframework:spring-core:6.0.21",
    "org.springframework:spring-expression:6.0.21",
    "org.springframework:spring-jcl:6.0.21",
    "org.springframework:spring-test:6.0.21",
];

/// What a project declares, with no launcher and no engine.
pub fn jupiter([jupiter, platform]: [&str; 2]) -> [String; 3] {
    [in_jupiter("api", jupiter), in_jupiter("params", jupiter), in_platform("commons", platform)]
}

/// Like [`Fixture::with`], after one run of Maven has fetched all of the above.
pub fn fixture_with(files: &[(&str, &str)], libraries: &[&str], adjust: impl FnOnce(&mut Module)) -> Fixture {
    let supplied = |[jupiter, platform]: [&str; 2]| {
        [in_jupiter("engine", jupiter), in_platform("engine", platform), in_platform("launcher", platform)]
    };
    let platforms = [PLATFORMS.map(jupiter), PLATFORMS.map(supplied)].concat().concat();
    let mut all = [JUNIT_3, TESTNG_6, TESTNG_7, VINTAGE, FOR_ANY_PLATFORM, MOCKITO, SPRING_BOOT].concat();
    all.extend(platforms.iter().map(String::as_str));
    jars(&all);
    Fixture::with(files, libraries, adjust)
}

fn in_jupiter(name: &str, version: &str) -> String {
    format!("org.junit.jupiter:junit-jupiter-{name}:{version}")
}

fn in_platform(name: &str, version: &str) -> String {
    format!("org.junit.platform:junit-platform-{name}:{version}")
}
