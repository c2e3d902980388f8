package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A type as written.
 *
 * @param name the one in PostgreSQL's catalog, such as {@code int4} for {@code integer}
 */
public record TypeName(String name, List<String> modifiers, boolean array, Location location) {
    /** The standard's spellings, each before any that it starts with. */
    private static final List<Map.Entry<String, String>> SPELLINGS = List.of(
            Map.entry("boolean", "bool"),
            Map.entry("smallint", "int2"),
            Map.entry("int", "int4"),
            Map.entry("integer", "int4"),
            Map.entry("bigint", "int8"),
            Map.entry("decimal", "numeric"),
            Map.entry("dec", "numeric"),
            Map.entry("real", "float4"),
            Map.entry("double precision", "float8"),
            Map.entry("character varying", "varchar"),
            Map.entry("char varying", "varchar"),
            Map.entry("national character varying", "varchar"),
            Map.entry("national char varying", "varchar"),
            Map.entry("nchar varying", "varchar"),
            Map.entry("national character", "char"),
            Map.entry("national char", "char"),
            Map.entry("character", "char"),
            Map.entry("bit varying", "varbit"));

    private static final List<String> INTERVAL_FIELDS =
            List.of("year", "month", "day", "hour", "minute", "second", "to");
    private static final Map<String, Kind> KINDS = Map.ofEntries(
            Map.entry("bool", Kind.BOOLEAN),
            Map.entry("int2", Kind.SMALLINT),
            Map.entry("int4", Kind.INTEGER),
            Map.entry("int8", Kind.BIGINT),
            Map.entry("numeric", Kind.NUMERIC),
            Map.entry("float4", Kind.REAL),
            Map.entry("float8", Kind.DOUBLE),
            Map.entry("text", Kind.TEXT),
            Map.entry("varchar", Kind.TEXT),
            Map.entry("date", Kind.DATE),
            Map.entry("timestamp", Kind.TIMESTAMP),
            Map.entry("timestamptz", Kind.TIMESTAMPTZ),
            Map.entry("uuid", Kind.UUID),
            Map.entry("bytea", Kind.BYTEA));
    private static final int REAL_BITS = 24;
    private static final int DOUBLE_BITS = 53;
    private static final int MAX_NUMERIC_DIGITS = 1000;
    private static final int MAX_VARCHAR_LENGTH = 10_485_760;
    private static final int TIMESTAMP_DIGITS = 6;

    public static TypeName read(Tokens tokens) {
        Location location = tokens.location();
        String name = readName(tokens);
        List<String> modifiers = readModifiers(tokens);
        if ((name.equals("timestamp") || name.equals("time")) && !tokens.take("without time zone")) {
            name += tokens.take("with time zone") ? "tz" : "";
        }
        boolean array = tokens.take("array");
        for (; tokens.at("["); tokens.skip()) {
            array = true;
        }
        TypeName type = new TypeName(name, modifiers, array, location);
        return name.equals("float") ? type.floatOfBits() : type;
    }

    /** Whether a type and then a string come next, as in {@code date '2024-01-31'}. */
    public static boolean startsLiteral(Tokens tokens) {
        Tokens ahead = tokens.copy();
        try {
            read(ahead);
            return ahead.peek().form() == Token.Form.STRING;
        } catch (LockstepException notAType) {
            return false;
        }
    }

    private static String readName(Tokens tokens) {
        for (Map.Entry<String, String> spelling : SPELLINGS) {
            if (tokens.take(spelling.getKey())) {
                return spelling.getValue();
            }
        }
        tokens.take("pg_catalog .");
        String name = tokens.relationName().toString();
        if (name.equals("interval")) {
            skipIntervalFields(tokens);
        }
        return name;
    }

    public static void skipIntervalFields(Tokens tokens) {
        while (INTERVAL_FIELDS.stream().anyMatch(tokens::at)) {
            tokens.next();
        }
    }

    private static List<String> readModifiers(Tokens tokens) {
        List<String> modifiers = new ArrayList<>();
        if (tokens.take("(")) {
            do {
                modifiers.add((tokens.take("-") ? "-" : "") + tokens.next().value());
            } while (tokens.take(","));
            tokens.expect(")");
        }
        return List.copyOf(modifiers);
    }

    private TypeName floatOfBits() {
        requireAtMost(1);
        boolean real = !modifiers.isEmpty() && modifier(0, 1, DOUBLE_BITS) <= REAL_BITS;
        return new TypeName(real ? "float4" : "float8", List.of(), array, location);
    }

    /** The type that this names, which is of {@link Kind#OTHER} if Lockstep does not compute with it. */
    public Type resolve() {
        Kind kind = KINDS.get(name);
        if (kind == null || array) {
            String arguments = modifiers.isEmpty() ? "" : "(" + String.join(",", modifiers) + ")";
            return Type.other(name + arguments + (array ? "[]" : ""));
        } else if (modifiers.isEmpty()) {
            return Type.of(kind);
        } else if (kind == Kind.NUMERIC) {
            requireAtMost(2);
            int scale = modifiers.size() == 2 ? modifier(1, -MAX_NUMERIC_DIGITS, MAX_NUMERIC_DIGITS) : 0;
            return Type.numeric(modifier(0, 1, MAX_NUMERIC_DIGITS), scale);
        }
        boolean timestamp = kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
        requireAtMost(timestamp || name.equals("varchar") ? 1 : 0);
        return timestamp
                ? Type.timestamp(kind, Math.min(modifier(0, 0, Integer.MAX_VALUE), TIMESTAMP_DIGITS))
                : Type.varchar(modifier(0, 1, MAX_VARCHAR_LENGTH));
    }

    private void requireAtMost(int count) {
        if (modifiers.size() > count) {
            throw location.invalid("type " + name + " does not take these modifiers");
        }
    }

    private int modifier(int index, int lowest, int highest) {
        String text = modifiers.get(index);
        if (!text.matches("-?\\d{1,9}") || Integer.parseInt(text) < lowest || Integer.parseInt(text) > highest) {
            throw location.invalid("this modifier of type " + name + " must be from " + lowest + " to " + highest);
        }
        return Integer.parseInt(text);
    }
}
