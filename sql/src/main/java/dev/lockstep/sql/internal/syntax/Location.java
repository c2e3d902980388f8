package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.Collection;

/**
 * A place in a flow. Lines and the characters within them count from 1.
 *
 * @param text the whole flow, in which the place is at {@code offset}
 */
public record Location(String file, int line, int position, String text, int offset) {
    private static final int EXCERPT_REACH = 50;

    public LockstepException error(ErrorCode code, String message) {
        return locate(code.error(message));
    }

    public LockstepException locate(LockstepException error) {
        return error.with(Fact.FILE, file)
                .with(Fact.LINE, line)
                .with(Fact.POSITION, position)
                .with(Fact.EXCERPT, excerpt());
    }

    /** The line, or the part of it around the place, and a caret beneath. */
    private String excerpt() {
        String before =
                text.substring(Math.max(0, offset - EXCERPT_REACH), offset).replaceFirst("(?s).*[\\n\\r\\uFEFF]", "");
        String after = text.substring(offset, Math.min(text.length(), offset + EXCERPT_REACH))
                .replaceFirst("(?s)[\\n\\r].*", "");
        String shown = (before + after).replaceAll("[\\p{Cc}\\p{Cs}]", " ").stripTrailing();
        return shown + "\n" + " ".repeat(before.codePointCount(0, before.length())) + "^";
    }

    /** Refuses a name, and offers the nearest of those that would have done. */
    public LockstepException unknown(String message, String name, Collection<String> candidates) {
        return error(ErrorCode.SQL_UNKNOWN_NAME, message + Suggestions.of(name, candidates));
    }

    @Override
    public String toString() {
        return file + ":" + line + ":" + position;
    }

    public LockstepException unsupported(String construct) {
        return error(ErrorCode.SQL_UNSUPPORTED, construct + " is not supported");
    }

    public LockstepException invalid(String message) {
        return error(ErrorCode.SQL_INVALID, message);
    }

    /** Refuses what would exhaust the stack or the heap if it went on growing. */
    public void checkLimit(String what, int need, int limit) {
        if (need > limit) {
            throw error(ErrorCode.SQL_UNSUPPORTED, "the query has more than " + limit + " " + what)
                    .with(Fact.LIMIT, limit);
        }
    }
}
