package dev.lockstep.postgres.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.delta.Digest;
import java.util.HexFormat;
import java.util.Set;

/** Gives views and columns names that PostgreSQL keeps apart, where it would cut long ones short without an error. */
final class Identifiers {
    /** Starts the names of the sink's own tables and indexes. */
    static final String OWN_PREFIX = "_lockstep_";

    private static final int MAX_BYTES = 63;
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private Identifiers() {}

    static boolean fits(String name) {
        return name.getBytes(UTF_8).length <= MAX_BYTES;
    }

    static String table(String view) {
        return fits(view) && !view.startsWith(OWN_PREFIX) ? view : withHash(view);
    }

    static String column(String name) {
        return fits(name) && !SYSTEM_COLUMNS.contains(name) ? name : withHash(name);
    }

    private static String withHash(String name) {
        String suffix = "_" + hash(name);
        String start = name;
        while (!fits(start + suffix)) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + suffix;
    }

    static String hash(String text) {
        return HexFormat.of().toHexDigits((int) Digest.of(text.getBytes(UTF_8)).high());
    }
}
