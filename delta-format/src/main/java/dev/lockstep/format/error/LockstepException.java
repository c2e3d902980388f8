package dev.lockstep.format.error;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A catalogued error. Each layer that it passes through adds the facts that it knows.
 *
 * <pre>{@code
 * try {
 *     engine.activate(flow);
 * } catch (LockstepException e) {
 *     if (e.code() == ErrorCode.SQL_INVALID) {
 *         editor.mark(e.facts().get(Fact.LINE), e.plainMessage());
 *     }
 * }
 * }</pre>
 */
public final class LockstepException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;
    private final String message;
    private final EnumMap<Fact, String> facts = new EnumMap<>(Fact.class);
    private String nextAction;

    LockstepException(ErrorCode code, String message, @Nullable Throwable cause) {
        // Only bugs need a stack trace, and expressions raise the others row by row.
        super(message, cause, true, code.errorClass() == ErrorClass.BUG);
        this.code = code;
        this.message = message;
        this.nextAction = code.nextAction();
    }

    /** A bug as an error that can be stored or sent. Its message says where it arose. */
    public static LockstepException ofBug(RuntimeException bug) {
        return ErrorCode.INTERNAL.error(
                bug + " at " + Stream.of(bug.getStackTrace()).limit(5).toList());
    }

    /** Adds a fact, unless a layer closer to the fault has already given it. */
    public LockstepException with(Fact fact, @Nullable Object value) {
        if (value != null) {
            facts.putIfAbsent(fact, value.toString());
        }
        return this;
    }

    /** Replaces the code's general advice with one that fits this error. It is not stored with a view's failure. */
    public LockstepException withNextAction(String action) {
        nextAction = action;
        return this;
    }

    /** An error of the same code, message and facts, which can gain others. */
    public LockstepException copy() {
        LockstepException copy = code.error(message).withNextAction(nextAction);
        copy.facts.putAll(facts);
        return copy;
    }

    public ErrorCode code() {
        return code;
    }

    public Map<Fact, String> facts() {
        return Collections.unmodifiableMap(facts);
    }

    /** What its reader should do about it. */
    public String nextAction() {
        return nextAction;
    }

    /** What went wrong, without the code and the facts. Use it where those are shown or stored apart. */
    public String plainMessage() {
        return message;
    }

    /** The {@link #plainMessage} of one of these, and the message of any other. */
    public static String plainMessageOf(Throwable error) {
        return error instanceof LockstepException ours ? ours.message : String.valueOf(error.getMessage());
    }

    /** The code, the message and the facts, as in {@code SQL_INVALID: no column x (line: 3, view: revenue)}. */
    @Override
    public String getMessage() {
        StringJoiner known = new StringJoiner(", ", " (", ")").setEmptyValue("");
        facts.forEach((fact, value) -> {
            // The excerpt's caret needs lines of its own, which only the report has.
            if (fact != Fact.EXCERPT) {
                known.add(fact.label() + ": " + value);
            }
        });
        return code + ": " + message + known;
    }

    /** The code, the message, the facts and the next action, a line each. */
    public String report() {
        StringBuilder report = new StringBuilder(code + ": " + message);
        facts.forEach((fact, value) -> {
            String label = "\n  " + fact.label() + ": ";
            String indent = "\n" + " ".repeat(label.length() - 1);
            report.append(label).append(fact == Fact.EXCERPT ? value.replace("\n", indent) : value);
        });
        return report.append("\n  next: ").append(nextAction).toString();
    }
}
