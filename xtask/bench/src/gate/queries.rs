//! Planted query regressions and harmless changes in the two PetClinic applications, judged by the installed goal.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use itertools::Itertools;
use regex::Regex;

use super::{git, rows};
use crate::Targets;
use crate::build::{SOURCES, copy};

/// What it is; the class below `petclinic` and the member that the gate must name, if it is a regression; and the
/// text to replace, once.
type Change = (&'static str, &'static str, &'static str, &'static str);

/// Neither application sends a batch, so the base gets one.
#[rustfmt::skip]
const BATCH: Change = ("a batch", "repository.jdbc.JdbcOwnerRepositoryImpl.save", ".update();",
    ".update(); var jdbc = insertOwner.getJdbcTemplate(); var rename = \"UPDATE pets SET name=? WHERE id=?\"; \
     var rows = owner.getPets().stream().map(pet -> new Object[] {pet.getName(), pet.getId()}).toList(); \
     jdbc.batchUpdate(rename, rows);");

#[rustfmt::skip]
const PLANTED: [Change; 10] = [
    ("a cache dropped", "vet.VetRepository.findAll", "@Cacheable(\"vets\")\n\tCollection", "Collection"),
    ("a query for each row", "owner.OwnerController.addPaginationModel", "= paginated.getContent();",
        "= paginated.map(it -> owners.findById(it.getId()).orElse(it)).getContent();"),
    ("a count for each pet", "owner.OwnerController.showOwner", "mav.addObject(owner);",
        "mav.addObject(owner); owner.getPets().forEach(pet -> owners.count()); owners.count();"),
    ("an eager join made lazy", "repository.jpa.JpaVetRepositoryImpl.findAll", " left join fetch vet.specialties", ""),
    ("a batch undone", BATCH.1, "jdbc.batchUpdate(rename, rows);", "for (Object[] row : rows) { jdbc.update(rename, row); }"),
    ("a query moved into a loop", "repository.jdbc.JdbcOwnerRepositoryImpl.loadPetsAndVisits", "getById(petTypes,", "getById(getPetTypes(),"),
    ("a query moved into a loop", "repository.jdbc.JdbcVetRepositoryImpl.findAll", "getById(specialties,",
        "getById(jdbcClient.sql(\"SELECT id, name FROM specialties\").query(BeanPropertyRowMapper.newInstance(Specialty.class)).list(),"),
    ("a parent read for each row", "repository.jdbc.JdbcVisitRepositoryImpl.findByPetId", "visit.setPet(pet);",
        "visit.setPet(jdbcClient.sql(\"SELECT id, name, birth_date, type_id, owner_id FROM pets WHERE id=:id\").param(\"id\", petId).query(new JdbcPetRowMapper()).single());"),
    ("one query made one for each row", "repository.jdbc.JdbcPetRepositoryImpl.findPetTypes", "List<PetType> findPetTypes() {",
        "List<PetType> findPetTypes() { for (int id : jdbcClient.sql(\"SELECT id FROM types\").query(Integer.class).list()) { jdbcClient.sql(\"SELECT name FROM types WHERE id=?\").param(id).query(String.class).single(); }"),
    ("a query sent twice", "repository.jpa.JpaPetRepositoryImpl.findPetTypes", "List<PetType> findPetTypes() {",
        "List<PetType> findPetTypes() { em.createQuery(\"SELECT ptype FROM PetType ptype ORDER BY ptype.name\").getResultList();"),
];

#[rustfmt::skip]
const HARMLESS: [Change; 20] = [
    ("one new statement", "owner.OwnerController.addPaginationModel", "model.addAttribute(\"currentPage\", page);",
        "model.addAttribute(\"currentPage\", page); model.addAttribute(\"all\", owners.count());"),
    ("an extracted query", "owner.OwnerController.showOwner", "\t@GetMapping(\"/owners/{ownerId}\")",
        "private Optional<Owner> load(int id) { return owners.findById(id); } @GetMapping(\"/owners/{ownerId}\")"),
    ("its caller", "owner.OwnerController.showOwner", "optionalOwner = this.owners.findById(ownerId)", "optionalOwner = load(ownerId)"),
    ("a guard", "owner.Owner.getPet", "getPet(name, false)", "getPet(name == null ? null : name, false)"),
    ("a variable", "vet.VetController.showResourcesVetList", "vets.getVetList().addAll(this.vetRepository.findAll());",
        "var all = vetRepository.findAll(); vets.getVetList().addAll(all);"),
    ("a named cache", "vet.VetRepository.findAll", "@Cacheable(\"vets\")", "@Cacheable(cacheNames = \"vets\")"),
    ("a comment", "owner.OwnerRepository.findById", "Optional<Owner> findById", "/* By key. */ Optional<Owner> findById"),
    ("another order", "repository.jdbc.JdbcPetRepositoryImpl.findPetTypes", "FROM types ORDER BY name", "FROM types ORDER BY name, id"),
    ("other letter case", "repository.jdbc.JdbcPetRepositoryImpl.findById", "SELECT owner_id FROM pets", "select owner_id from pets"),
    ("columns in another order", "repository.jdbc.JdbcVetRepositoryImpl.findAll", "SELECT id, first_name, last_name FROM", "SELECT last_name, first_name, id FROM"),
    ("another alias", "repository.jpa.JpaVetRepositoryImpl.findAll",
        "distinct vet FROM Vet vet left join fetch vet.specialties ORDER BY vet.lastName, vet.firstName",
        "distinct v FROM Vet v left join fetch v.specialties ORDER BY v.lastName, v.firstName"),
    ("a chained call", "repository.jpa.JpaOwnerRepositoryImpl.findById", "query.setParameter(\"id\", id);", "query = query.setParameter(\"id\", id);"),
    ("a like test", "repository.jpa.JpaOwnerRepositoryImpl.save", "owner.getId() == null", "owner.isNew()"),
    ("a loop made a call", "repository.jdbc.JdbcOwnerRepositoryImpl.findByLastName", "loadOwnersPetsAndVisits(owners);", "owners.forEach(this::loadPetsAndVisits);"),
    ("another condition", "repository.jdbc.JdbcOwnerRepositoryImpl.findById", "FROM owners WHERE id = :id", "FROM owners WHERE id = :id AND id > 0"),
    ("one new statement", "repository.jdbc.JdbcVisitRepositoryImpl.save", "if (visit.isNew()) {",
        "if (visit.isNew()) { jdbcClient.sql(\"SELECT count(*) FROM visits\").query(Integer.class).single();"),
    ("an order", "repository.jdbc.JdbcVisitRepositoryImpl.findByPetId", "FROM visits WHERE pet_id=:id", "FROM visits WHERE pet_id=:id ORDER BY id"),
    ("a guard", "service.ClinicServiceImpl.findOwnerByLastName", "findByLastName(lastName)", "findByLastName(lastName == null ? \"\" : lastName)"),
    ("a variable", "service.ClinicServiceImpl.findPetById", "return petRepository.findById(id);", "Pet pet = petRepository.findById(id); return pet;"),
    ("other spacing", "repository.springdatajpa.SpringDataOwnerRepository.findById", "owner.id =:id", "owner.id = :id"),
];

/// With `together`, an application gets all its changes of one kind at once, which takes two runs of the gate.
pub fn run(applications: &[impl AsRef<Path>], only: &Regex, together: bool, targets: &mut Targets) -> Result<()> {
    let (mut named, mut planted, mut alarms, mut harmless) = (0, 0, 0, 0);
    for application in applications {
        let folder = copy(application.as_ref())?;
        let root = folder.path();
        if file_of(root, &BATCH).exists() {
            apply(root, &BATCH)?;
        }
        [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--allow-empty", "--message=base"]]
            .into_iter()
            .try_for_each(|arguments| git(root, arguments))?;
        let suite = maven(root, &["test"])?;
        for (changes, is_planted) in [(&PLANTED[..], true), (&HARMLESS[..], false)] {
            let fits = |it: &&Change| file_of(root, it).exists() && only.is_match(&format!("{} in {}", it.0, it.1));
            let changes = changes.iter().filter(fits).collect_vec();
            // An extracted method and its caller are one change.
            for batch in changes.chunk_by(|_, next| together || next.0 == "its caller") {
                batch.iter().try_for_each(|change| apply(root, change))?;
                let goal = format!("dev.ginrs:gin-maven-plugin:{}:gate", xtask::VERSION);
                let time = maven(root, &[&goal, "-Dgin.base=HEAD"])?;
                let rows = rows(&root.join("target/gin/gate"))?;
                let regressed = rows.iter().filter(|row| row["Verdict"] == "regressed").collect_vec();
                regressed.iter().for_each(|row| println!("  regressed: {} {}", row["Method"], row["Note"]));
                for (what, member, ..) in batch.iter().filter(|_| is_planted) {
                    let is_named = regressed.iter().any(|row| row["Method"].contains(&format!(".{member}(")));
                    println!("{}: {what} in {member}", if is_named { "named" } else { "MISSED" });
                    (named, planted) = (named + usize::from(is_named), planted + 1);
                }
                if !is_planted {
                    (alarms, harmless) = (alarms + regressed.len(), harmless + batch.len());
                }
                let times = format!("the gate takes {time:.0} s, and `mvn test` {suite:.0} s");
                targets.check(time <= 2.5 * suite, times, "2.5 times as long");
                git(root, &["reset", "--quiet", "--hard"])?;
            }
        }
    }
    ensure!(planted + harmless > 0, "no change fits these applications");
    targets.check(named == planted, format!("it names {named} of {planted} planted regressions"), "all");
    targets.check(alarms == 0, format!("it raises {alarms} alarms on {harmless} harmless changes"), "none");
    Ok(())
}

fn file_of(root: &Path, (_, member, ..): &Change) -> PathBuf {
    let (class, _) = member.rsplit_once('.').expect("a member has a class");
    root.join(SOURCES).join("org/springframework/samples/petclinic").join(class.replace('.', "/") + ".java")
}

fn apply(root: &Path, change @ (_, member, old, new): &Change) -> Result<()> {
    let text = fs::read_to_string(file_of(root, change))?;
    ensure!(text.contains(old), "`{old}` is not in {member}: is this the right revision?");
    Ok(fs::write(file_of(root, change), text.replacen(old, new, 1))?)
}

/// Gives the seconds that a build of a clean checkout takes. The planted code is not formatted.
fn maven(root: &Path, arguments: &[&str]) -> Result<f64> {
    git(root, &["clean", "--quiet", "-fdx"])?;
    let (started, mut maven) = (Instant::now(), xtask::maven());
    let output = maven.current_dir(root).arg("-Dspring-javaformat.skip").args(arguments).output()?;
    let log = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success() || log.contains("the gate failed"), "{}", log.lines().tail(30).join("\n"));
    Ok(started.elapsed().as_secs_f64())
}
