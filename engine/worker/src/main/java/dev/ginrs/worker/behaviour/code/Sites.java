package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.jdk.Trait;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Says for each kind of instruction what must be seen of it before its part in the outcome counts as known. */
final class Sites {
    private static final String MATCHER_REPLACE = "java/util/regex/Matcher.replace";

    private final Statement statement;
    private final Site.Role role;
    private final String version;
    private final Program other;

    Sites(Statement statement, Site.Role role, String version, Program other) {
        this.other = other;
        this.statement = statement;
        this.role = role;
        this.version = version;
    }

    /** The site for an instruction, or null if nothing need be seen of it. */
    Site of(AbstractInsnNode insn) {
        if (TextSwitch.startsAt(statement)) {
            boolean isHash = Instructions.names(insn).startsWith("java/lang/String.hashCode(");
            return isHash ? cases(TextSwitch.labels(statement)) : null;
        }
        Site site = particular(insn);
        if (site == null && (insn == last() || Instructions.writesLocal(insn))) {
            site = site(Site.Kind.REACHED).want(0, "reached the statement");
        }
        if (site != null) {
            site.writes = Instructions.writesLocal(insn) || Instructions.writesHeap(insn) || isMutation(insn);
        }
        return site;
    }

    /** Whether it is a call that is made for what it does to its operands. */
    static boolean isMutation(AbstractInsnNode insn) {
        if (!(insn instanceof MethodInsnNode) || ((MethodInsnNode) insn).name.equals("<init>")) {
            return false;
        }
        return ((MethodInsnNode) insn).desc.endsWith(")V") || Instructions.calls(insn, Trait.CHAINS)
                || Instructions.within(Instructions.atOrAfter(insn.getNext()), Opcodes.POP, Opcodes.POP2);
    }

    private Site particular(AbstractInsnNode insn) {
        int opcode = insn.getOpcode();
        if (Instructions.within(insn, Opcodes.LCMP, Opcodes.DCMPG)) {
            return comparison(Instructions.atOrAfter(insn.getNext()).getOpcode(), opcode == Opcodes.LCMP);
        } else if (Instructions.within(insn, Opcodes.IFEQ, Opcodes.IFLE)) {
            boolean covered = Instructions.within(insn.getPrevious(), Opcodes.LCMP, Opcodes.DCMPG);
            return covered ? null : comparison(opcode, true);
        } else if (Instructions.within(insn, Opcodes.IF_ICMPEQ, Opcodes.IF_ICMPLE)) {
            return comparison(opcode - Opcodes.IF_ICMPEQ + Opcodes.IFEQ, true);
        } else if (insn instanceof JumpInsnNode && opcode != Opcodes.GOTO) {
            return comparison(Opcodes.IFEQ, true);
        } else if (Instructions.within(insn, Opcodes.TABLESWITCH, Opcodes.LOOKUPSWITCH)) {
            return cases(Instructions.cases(insn));
        } else if (insn instanceof MethodInsnNode) {
            return call((MethodInsnNode) insn);
        } else if (loses(insn)) {
            Site site = site(Site.Kind.TRANSFORMATION).want(0, "made the mask, remainder or cast change a value");
            return opcode >= Opcodes.IAND && opcode <= Opcodes.LOR ? site.want(1, site.wanted.get(0)) : site;
        }
        return replaces(insn) && role != Site.Role.DOWNSTREAM
                ? site(Site.Kind.STORE).want(0, "made the assignment change anything") : null;
    }

    private Site comparison(int condition, boolean whole) {
        List<Statement> tests = Lists.filter(statement.body.statements(), other -> other.line == statement.line
                && other.has(insn -> insn instanceof JumpInsnNode && insn.getOpcode() != Opcodes.GOTO));
        String both = "took both ways of the branch"
                + (tests.size() > 1 ? " on condition " + (tests.indexOf(statement) + 1) + " of " + tests.size() : "");
        Site site = site(Site.Kind.COMPARISON).want(Site.HOLDS, both).want(Site.FAILS, both);
        site.condition = condition;
        if (condition >= Opcodes.IFLT && role != Site.Role.DOWNSTREAM && role != Site.Role.INVOLVED) {
            String edge = "lay on each side of the very edge of the comparison";
            site.want(Site.EQUAL, edge);
            if (whole) {
                site.want(condition <= Opcodes.IFGE ? Site.JUST_BELOW : Site.JUST_ABOVE, edge);
            }
        }
        return site;
    }

    private Site cases(List<?> cases) {
        Site site = site(Site.Kind.SWITCH);
        site.cases = cases;
        for (int way = 0; way < cases.size(); way++) {
            site.want(way, "took the case " + Literals.of(cases.get(way)) + " of the switch");
        }
        return site.want(cases.size(), "took the default of the switch");
    }

    private Site call(MethodInsnNode call) {
        String name = Instructions.display(call.owner, call.name);
        Type result = Type.getReturnType(call.desc);
        if (call.name.equals("<init>") || Effect.of(statement.body, call) != null
                || Instructions.calls(call, Trait.RESIZES) || refusesNull(call) && !isDropped()) {
            return site(Site.Kind.REACHED).want(0, "reached " + name);
        } else if (isMutation(call)) {
            return role == Site.Role.DOWNSTREAM ? null
                    : site(Site.Kind.MUTATION).want(0, "made " + name + " change anything");
        } else if (result.equals(Type.BOOLEAN_TYPE) || Instructions.calls(call, Trait.SEARCHES)) {
            String both = "got both kinds of answer from " + name;
            return site(Site.Kind.ANSWER).want(0, both).want(1, both);
        }
        Site site = site(Site.Kind.TRANSFORMATION);
        List<Type> operands = Instructions.operands(call);
        for (int i = 0; i < operands.size() && !Instructions.calls(call, Trait.KEEPS_VALUE); i++) {
            if (operands.get(i).equals(result) || i == 0 && Instructions.names(call).startsWith(MATCHER_REPLACE)) {
                site.want(i, "made " + name + " change anything");
            }
        }
        return site;
    }

    private boolean isDropped() {
        return version.equals(Evidence.ORIGINAL) && copiesIn(other) < Math.max(1, copiesIn(statement.body.program));
    }

    private long copiesIn(Program program) {
        return program.changedBodies().flatMap(body -> body.statements().stream())
                .filter(each -> each.key().equals(statement.key())).count();
    }

    /** Such a check never changes anything, and null is the argument that inputs try most. */
    private boolean refusesNull(MethodInsnNode call) {
        List<Value> checked = new Value(statement.body, call).operands().stream().limit(1)
                .flatMap(operand -> operand.values().stream()).collect(Collectors.toList());
        if (checked.size() != 1 || checked.get(0).parameter() < 0) {
            return false;
        }
        Body callee = statement.body.program.resolve(call);
        Predicate<Value> isPlain = value -> value.is(Opcodes.ALOAD) || value.is(Opcodes.IFNONNULL)
                || value.within(Opcodes.ARETURN, Opcodes.RETURN);
        return callee == null ? Instructions.names(call).startsWith("java/util/Objects.requireNonNull(")
                : callee.is(Opcodes.ACC_STATIC) && callee.values().anyMatch(value -> value.is(Opcodes.ATHROW))
                        && callee.statements().stream().allMatch(part -> part.values().allMatch(isPlain)
                                || part.has(insn -> insn.getOpcode() == Opcodes.ATHROW));
    }

    /** Operations that leave most values as they are. A cast after arithmetic only restores the type. */
    private boolean loses(AbstractInsnNode insn) {
        boolean narrows = insn.getOpcode() == Opcodes.L2I || Instructions.within(insn, Opcodes.I2B, Opcodes.I2S);
        // The contract of a writer or a stream says that only the low bits count.
        narrows &= !(statement.body.isNamed("write") && statement.body.method.desc.equals("(I)V"));
        return Instructions.within(insn, Opcodes.IAND, Opcodes.LOR)
                || Instructions.within(insn, Opcodes.IREM, Opcodes.LREM)
                || narrows && !Instructions.within(insn.getPrevious(), Opcodes.IADD, Opcodes.LXOR);
    }

    /** A constructor gives fields their first values, and may do so before it can read them. */
    private boolean replaces(AbstractInsnNode insn) {
        Body body = statement.body;
        if (Instructions.within(insn, Opcodes.ISTORE, Opcodes.ASTORE)) {
            return body.overwrites(insn);
        }
        boolean fillsNewArray = Instructions.within(insn, Opcodes.IASTORE, Opcodes.SASTORE)
                && body.operand(insn, 2).stream().allMatch(source -> source.getOpcode() == Opcodes.DUP);
        return Instructions.writesHeap(insn) && !fillsNewArray && !body.method.name.startsWith("<");
    }

    private AbstractInsnNode last() {
        return statement.instructions.get(statement.instructions.size() - 1);
    }

    private Site site(Site.Kind kind) {
        return new Site(kind, role, statement, version);
    }
}
