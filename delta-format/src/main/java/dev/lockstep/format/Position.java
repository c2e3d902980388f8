package dev.lockstep.format;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An exact place in a view's history. Save its {@link #toString} with your own effects, and {@link #parse} it to go on.
 *
 * @param chain the manifest's chain digest, by which another history under the same identity is told from this one
 * @param bookmark where a reader finds the place in its own medium, or empty
 */
public record Position(UUID identity, long revision, String chain, String bookmark) {
    private static final Pattern TEXT = Pattern.compile(
            "(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})/(\\d{1,18})/([0-9a-f]{32})(?:/(.+))?");

    public static Position parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.BAD_ARGUMENT.error("this is not a position: " + text);
        }
        return new Position(
                UUID.fromString(parts.group(1)),
                Long.parseLong(parts.group(2)),
                parts.group(3),
                requireNonNullElse(parts.group(4), ""));
    }

    @Override
    public String toString() {
        return identity + "/" + revision + "/" + chain + (bookmark.isEmpty() ? "" : "/" + bookmark);
    }
}
