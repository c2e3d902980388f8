package dev.lockstep.format.error;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Something amiss with a flow or its source, found before anything is created.
 *
 * @param code that of the refusal, or nothing for a warning, which stops no run
 * @param facts where it is, and as {@link Fact#REMEDY} the statement that mends it
 */
public record Finding(Optional<ErrorCode> code, String problem, Map<Fact, String> facts) {
    public Finding {
        facts = Collections.unmodifiableMap(new TreeMap<>(facts));
    }

    public static Finding blocking(ErrorCode code, String problem) {
        return new Finding(Optional.of(code), problem, Map.of());
    }

    public static Finding warning(String problem) {
        return new Finding(Optional.empty(), problem, Map.of());
    }

    public static Finding of(LockstepException refusal) {
        return new Finding(Optional.of(refusal.code()), refusal.plainMessage(), refusal.facts());
    }

    /** Throws the first that blocks. */
    public static void requireNoneBlocks(List<Finding> findings) {
        Optional<Finding> first = findings.stream().filter(Finding::blocks).findFirst();
        if (first.isPresent()) {
            throw first.get().refusal();
        }
    }

    /** Adds a fact, unless it is given already. */
    public Finding with(Fact fact, @Nullable Object value) {
        Map<Fact, String> more = new TreeMap<>(facts);
        if (value != null) {
            more.putIfAbsent(fact, value.toString());
        }
        return new Finding(code, problem, more);
    }

    public boolean blocks() {
        return code.isPresent();
    }

    /** The error of a finding that blocks. */
    public LockstepException refusal() {
        LockstepException refusal = code.orElseThrow().error(problem);
        facts.forEach(refusal::with);
        return refusal;
    }

    /** The problem and the facts, a line each. */
    public String report() {
        if (blocks()) {
            return "error " + refusal().report();
        }
        StringBuilder report = new StringBuilder("warning: " + problem);
        facts.forEach((fact, value) -> report.append("\n  " + fact.label() + ": " + value));
        return report.toString();
    }
}
