package dev.ginrs.worker.behaviour.code;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** What the inputs must make one version do before seeing no difference means anything. */
public final class Evidence {
    static final String ORIGINAL = "the original";
    static final String VARIANT = "the variant";
    /** So many of the methods behind a call tell what it is sensitive to. */
    static final int NEAR_CALLEES = 4;
    /** A change with no more goals than these must meet them all. */
    private static final int FEW_GOALS = 10;
    /** A larger one may leave one slight gap in so many goals. */
    private static final int GOALS_PER_GAP = 4;
    private static final int NAMED_GAPS = 3;

    private final Supplier<Stream<Value>> allCode;
    private final Program other;
    private final String version;
    private final Map<Statement, Site.Role> roles = new LinkedHashMap<>();
    private final List<Site> sites = new ArrayList<>();
    private final Map<String, Map<Integer, Site>> byMethod = new HashMap<>();
    private final Set<String> classes = new HashSet<>();
    private final List<Statement> changed;
    public final Body body;
    private final Set<String> staticState;

    /** Works out the sites of the version that {@code body} belongs to, which messages call {@code version}. */
    private Evidence(Body body, Body otherBody, Alignment alignment, Predicate<Body> counts, String version) {
        this.body = body;
        allCode = body::reachableValues;
        this.version = version;
        staticState = body.staticState();
        other = otherBody.program;
        changed = alignment.changed(body);
        List<Statement> otherChanged = alignment.changed(otherBody);

        changed.forEach(part -> withTwins(part).forEach(twin -> roles.put(twin, Site.Role.CHANGED)));
        List<Statement> writers = new ArrayList<>(roles.keySet());
        writers.removeIf(Repetition::isRedundant);
        alignment.rerouted(body).forEach(part -> roles.putIfAbsent(part, Site.Role.INVOLVED));
        addSuppliers(otherChanged);
        addCallees(otherChanged);
        addDownstream(writers);
        roles.keySet().removeIf(part -> !counts.test(part.body));
        roles.forEach(this::addSites);
    }

    /** Works out the sites of all the changed methods of one version. */
    private Evidence(ChangedCode code, Program program, Predicate<Body> counts, String version) {
        this.version = version;
        body = null;
        staticState = Collections.emptySet();
        other = code.other(program);
        allCode = () -> program.changedBodies().flatMap(Body::values);
        changed = code.in(program).stream().filter(each -> !each.isNamed("<clinit>") && counts.test(each))
                .flatMap(each -> code.statementsOf(each).stream()).collect(Collectors.toList());
        changed.forEach(part -> roles.put(part, Site.Role.CHANGED));
        // A call that is dropped or added, and that gives no result, stands for the checks and writes behind it.
        Set<String> calledByOther = code.valuesIn(other).map(Value::names).collect(Collectors.toSet());
        changed.stream()
                .flatMap(Statement::values)
                .filter(call -> Sites.isMutation(call.insn) && !calledByOther.contains(call.names()))
                .flatMap(call -> call.body.used(call.insn).stream())
                .filter(callee -> callee.method.instructions.size() > 0 && counts.test(callee))
                .flatMap(callee -> callee.statements().stream())
                .forEach(part -> roles.putIfAbsent(part, Site.Role.INVOLVED));
        roles.forEach(this::addSites);
    }

    /**
     * Gives the evidence that a comparison at the boundary needs in the methods that count: of the original, and then
     * of the variant.
     */
    public static List<Evidence> of(ChangedCode code, Predicate<Body> counts, List<Goal> required) {
        Evidence original = new Evidence(code, code.original, counts, ORIGINAL);
        Evidence variant = new Evidence(code, code.variant, counts, VARIANT);
        for (Goal goal : required) {
            (goal.isOriginal ? original : variant).require(goal, goal.isOriginal ? code.original : code.variant);
        }
        return Arrays.asList(original, variant);
    }

    /** Says what has not been seen, if that is more than a change of this size may leave. */
    public static Optional<String> shortfall(List<Evidence> versions) {
        Map<String, Site> gaps = gaps(versions);
        String more = gaps.size() <= NAMED_GAPS ? "" : "; and " + (gaps.size() - NAMED_GAPS) + " more such things, "
                + Site.places(gaps.values().stream().skip(NAMED_GAPS));
        return Optional.of(gaps.keySet().stream().limit(NAMED_GAPS).collect(Collectors.joining("; ", "", more)))
                .filter(text -> !text.isEmpty());
    }

    /** Real code has defensive parts, but a path that no input took is forgiven only where both versions have it. */
    public static Map<String, Site> gaps(List<Evidence> versions) {
        Map<String, Site> grave = new LinkedHashMap<>();
        Map<String, Site> slight = new LinkedHashMap<>();
        int slightGaps = 0;
        int goals = 0;
        for (int i = 0; i < 2; i++) {
            Map<String, List<Site>> twins = new HashMap<>();
            versions.get(1 - i).sites.forEach(site -> site.unseen().map(site::shape)
                    .forEach(shape -> twins.computeIfAbsent(shape, key -> new ArrayList<>()).add(site)));
            for (Site site : versions.get(i).sites) {
                goals += site.wanted.size();
                IntPredicate hasTwin = outcome -> twins.getOrDefault(site.shape(outcome), Collections.emptyList())
                        .stream().anyMatch(twin -> !site.statement.swapsVariablesWith(twin.statement));
                IntPredicate isGrave = it -> site.isRequired(it) || site.isPath(it) && !hasTwin.test(it);
                site.unseen().forEach(it -> (isGrave.test(it) ? grave : slight).put(site.missing(it), site));
                slightGaps += (int) site.unseen().filter(it -> !isGrave.test(it)).count();
            }
        }
        grave.putAll(slightGaps > (goals - FEW_GOALS) / GOALS_PER_GAP ? slight : Collections.emptyMap());
        return grave;
    }

    /** Gives the evidence that the original needs in the methods that count, and then that of the variant. */
    public static List<Evidence> of(Body original, Body variant, Predicate<Body> counts) {
        Alignment alignment = new Alignment(original, variant);
        return Arrays.asList(new Evidence(original, variant, alignment, counts, ORIGINAL),
                new Evidence(variant, original, alignment, counts, VARIANT));
    }

    public List<Site> sites() {
        return sites;
    }

    public boolean concerns(String className) {
        return classes.contains(className);
    }

    /** The sites in one method, by the position of their instructions. */
    public Map<Integer, Site> sitesIn(String className, MethodNode method) {
        return byMethod.getOrDefault(className + "." + method.name + method.desc, Collections.emptyMap());
    }

    /** The first thing that has not been seen. */
    public Optional<String> missing() {
        return sites.stream().flatMap(Site::missing).findFirst();
    }

    /**
     * Lists what has not been seen. In a method that only one version has, the boundary's own rules decide on ways, and
     * on statements that the other version has too.
     */
    public static List<Goal> openGoals(List<Evidence> versions) {
        List<Goal> goals = new ArrayList<>();
        for (Evidence version : versions) {
            Set<String> moved = versions.get(1 - versions.indexOf(version)).sites.stream().filter(Site::isOpen)
                    .map(site -> site.statement.key()).collect(Collectors.toSet());
            version.byMethod.values().forEach(sites -> sites.forEach((position, site) -> {
                boolean isApart = site.role == Site.Role.CHANGED && site.statement.body != version.body;
                site.unseen().filter(it -> !isApart || !site.isWay(it) && !moved.contains(site.statement.key()))
                        .forEach(it -> goals.add(new Goal(version == versions.get(0), site, position, it)));
            }));
        }
        return goals;
    }

    /** Adds the goal of another check, which is never forgiven. */
    private void require(Goal goal, Program program) {
        Body holder = program.declared(goal.owner, goal.name, goal.descriptor);
        AbstractInsnNode insn = holder.method.instructions.get(goal.position);
        Site site = sitesIn(goal.owner, holder.method).get(goal.position);
        if (site == null) {
            site = new Sites(holder.statementOf(insn), goal.role, version, other).of(insn).wantingNothing();
            add(site, insn);
        }
        site.role = site.role == Site.Role.CHANGED ? site.role : goal.role;
        site.require(goal.outcome);
    }

    /** Whether another method uses a static field that this one does, and so may prepare its state. */
    public boolean sharesStatics(Method sibling) {
        Body found = body.program.declared(Type.getInternalName(sibling.getDeclaringClass()), sibling.getName(),
                Type.getMethodDescriptor(sibling));
        return found != null && !Collections.disjoint(found.staticState(), staticState);
    }

    /** The classes whose static state it uses, by binary name. */
    public Set<String> stateOwners() {
        return staticState.stream().map(field -> field.substring(0, field.lastIndexOf('.')))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** What the JDK's methods are sensitive to that changed code calls, or that take its results. */
    public Set<Sensitivity> sensitivities() {
        List<AbstractInsnNode> code = new ArrayList<>();
        roles.keySet().forEach(part -> part.instructions.forEach(insn -> {
            code.add(insn);
            part.body.used(insn).stream().flatMap(callee -> callee.reachable().stream().limit(NEAR_CALLEES))
                    .flatMap(Body::instructions).forEach(code::add);
        }));
        return Arrays.stream(Sensitivity.values())
                .filter(kind -> code.stream().anyMatch(insn -> Instructions.refersTo(insn, kind.trait)))
                .collect(Collectors.toSet());
    }

    /** Whether an input has run changed code, or this version has none. */
    public boolean wasReached() {
        return changed.isEmpty() || sites.stream().anyMatch(site -> site.role == Site.Role.CHANGED && site.wasSeen());
    }

    /** The constants of the changed statements, with those of the static fields that they read. */
    public List<Object> changedConstants() {
        return constants(roles.keySet().stream().filter(part -> roles.get(part) != Site.Role.DOWNSTREAM)
                .flatMap(Statement::values));
    }

    /** The constants of the methods that hold changed statements. */
    public List<Object> nearConstants() {
        return constants(changed.stream().map(part -> part.body).distinct().flatMap(Body::values));
    }

    /** The constants of all that the method may run, with those of the static fields that it reads. */
    public List<Object> allConstants() {
        return constants(allCode.get());
    }

    private List<Object> constants(Stream<Value> code) {
        List<Value> all = code.collect(Collectors.toList());
        Set<String> fields = new HashSet<>();
        Stream<Value> settings = all.stream().filter(read -> read.is(Opcodes.GETSTATIC) && fields.add(read.names()))
                .flatMap(this::initialisation);
        return Stream.concat(all.stream(), settings).<Object>flatMap(each -> Instructions.constants(each.insn).stream())
                .distinct().collect(Collectors.toList());
    }

    /** The statements of its class's static initialiser that use the field which an instruction reads. */
    private Stream<Value> initialisation(Value read) {
        Body initialiser = read.body.program.initialiser(read.field().owner);
        return initialiser == null ? Stream.empty() : initialiser.statements().stream()
                .filter(part -> part.values().anyMatch(use -> use.names().equals(read.names())))
                .flatMap(Statement::values);
    }

    /** Of equal statements in a row, any could be the one that went. */
    private List<Statement> withTwins(Statement statement) {
        List<Statement> all = body.statements();
        int first = statement.index;
        int end = first + 1;
        while (first > 0 && all.get(first - 1).key().equals(statement.key())) {
            first--;
        }
        while (end < all.size() && all.get(end).key().equals(statement.key())) {
            end++;
        }
        return all.subList(first, end);
    }

    /** Where one variable is read in place of another, the two may rarely differ: what sets them must be seen to. */
    private void addSuppliers(List<Statement> otherChanged) {
        if (otherChanged.isEmpty()) {
            return;
        }
        Set<String> readByOther = otherChanged.stream().flatMap(part -> part.reads().stream())
                .collect(Collectors.toSet());
        changed.stream().flatMap(part -> part.instructions.stream())
                .filter(insn -> Instructions.readsLocal(insn) && !readByOther.contains(body.localName(insn)))
                .flatMap(load -> body.definitions(load).stream()).map(body::statementOf)
                .sorted(Comparator.comparing(part -> part.index))
                .forEach(part -> roles.putIfAbsent(part, Site.Role.INVOLVED));
    }

    /** A call that is dropped or added stands for all the code behind it. */
    private void addCallees(List<Statement> otherChanged) {
        List<String> calledByOther = otherChanged.stream().flatMap(Statement::values).map(Value::names)
                .collect(Collectors.toCollection(ArrayList::new));
        Set<Body> callees = new LinkedHashSet<>();
        changed.stream().flatMap(Statement::values).forEach(value -> {
            boolean kept = calledByOther.remove(value.names());
            value.used().stream().filter(callee -> !kept || other.counterpart(callee) == null)
                    .forEach(callee -> callees.addAll(callee.reachable()));
        });
        callees.stream().filter(callee -> callee != body && !callee.isNamed("<clinit>")).forEach(callee -> {
            Site.Role role = other.counterpart(callee) == null ? Site.Role.CHANGED : Site.Role.CALLED;
            callee.statements().forEach(part -> roles.put(part, role));
        });
    }

    /** A change of state is only known to be harmless once all that reads that state has run after it. */
    private void addDownstream(List<Statement> writers) {
        Set<Statement> seen = new HashSet<>(writers);
        for (int i = 0; i < writers.size(); i++) {
            Statement writer = writers.get(i);
            for (Statement reader : body.statements()) {
                if (!seen.contains(reader) && reads(reader, writer)) {
                    seen.add(reader);
                    writers.add(reader);
                    roles.putIfAbsent(reader, Site.Role.DOWNSTREAM);
                }
            }
        }
    }

    private boolean reads(Statement reader, Statement writer) {
        if (reader.has(insn -> Instructions.readsLocal(insn)
                && !Collections.disjoint(body.definitions(insn), writer.instructions))) {
            return true;
        }
        return writer.has(insn -> Instructions.writesHeap(insn) || Sites.isMutation(insn))
                && !Collections.disjoint(objects(writer), objects(reader)) && mayFollow(reader, writer);
    }

    private Set<String> objects(Statement statement) {
        return statement.instructions.stream().map(insn -> insn instanceof FieldInsnNode ? Instructions.names(insn)
                : insn.getOpcode() == Opcodes.ALOAD ? body.localName(insn) : null)
                .filter(name -> name != null && !name.startsWith("this:")).collect(Collectors.toSet());
    }

    private boolean mayFollow(Statement reader, Statement writer) {
        return reader.index > writer.index || body.statements().stream().skip(writer.index)
                .anyMatch(later -> later.targets().stream().anyMatch(target -> target.index <= reader.index));
    }

    private void addSites(Statement statement, Site.Role role) {
        if (Repetition.isRedundant(statement) || TextSwitch.holds(statement)) {
            return;
        }
        Sites maker = new Sites(statement, role, version, other);
        for (AbstractInsnNode insn : statement.instructions) {
            Site site = maker.of(insn);
            if (site != null) {
                add(site, insn);
            }
        }
    }

    private void add(Site site, AbstractInsnNode insn) {
        Body holder = site.statement.body;
        sites.add(site);
        classes.add(holder.owner.name);
        byMethod.computeIfAbsent(holder.owner.name + "." + holder.method.name + holder.method.desc,
                key -> new HashMap<>()).put(holder.position(insn), site);
    }
}
