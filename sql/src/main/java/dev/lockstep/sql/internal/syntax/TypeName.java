package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.IntervalFields;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A type as written.
 *
 * @param relation the name in PostgreSQL's catalog, such as {@code int4} for {@code integer}
 * @param fields those of an interval
 */
public record TypeName(
        RelationName relation, List<String> modifiers, IntervalFields fields, boolean array, Location location) {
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
            Map.entry("national character", "character"),
            Map.entry("national char", "character"),
            Map.entry("nchar", "character"),
            Map.entry("char", "character"),
            Map.entry("bit varying", "varbit"));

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
            Map.entry("bytea", Kind.BYTEA),
            Map.entry("bpchar", Kind.CHAR),
            Map.entry("time", Kind.TIME),
            Map.entry("interval", Kind.INTERVAL),
            Map.entry("json", Kind.JSON),
            Map.entry("jsonb", Kind.JSONB));
    private static final int REAL_BITS = 24;
    private static final int DOUBLE_BITS = 53;
    private static final int MAX_NUMERIC_DIGITS = 1000;
    private static final int MAX_VARCHAR_LENGTH = 10_485_760;

    public static TypeName read(Tokens tokens) {
        return read(tokens, List.of("1"));
    }

    /** Reads the type of {@code char 'abc'} and the like, where a length that is left out is not 1 but any. */
    public static TypeName readBeforeLiteral(Tokens tokens) {
        return read(tokens, List.of());
    }

    private static TypeName read(Tokens tokens, List<String> defaultLength) {
        Location location = tokens.location();
        RelationName name = readName(tokens);
        List<String> modifiers = readModifiers(tokens);
        String word = name.toString();
        if (word.equals("character")) {
            name = new RelationName(null, "bpchar");
            modifiers = modifiers.isEmpty() ? defaultLength : modifiers;
        } else if ((word.equals("timestamp") || word.equals("time"))
                && !tokens.take("without time zone")
                && tokens.take("with time zone")) {
            name = new RelationName(null, word + "tz");
        }
        TypeName scalar = new TypeName(name, modifiers, IntervalFields.ALL, false, location).withFields(tokens);
        boolean array = tokens.take("array");
        for (; tokens.at("["); tokens.skip()) {
            array = true;
        }
        TypeName type = new TypeName(name, scalar.modifiers, scalar.fields, array, location);
        return word.equals("float") ? type.floatOfBits() : type;
    }

    public String name() {
        return relation.toString();
    }

    /** Takes the fields that may follow {@code interval} or its string, as in {@code interval '3' month}. */
    public TypeName withFields(Tokens tokens) {
        if (!name().equals("interval") || !modifiers.isEmpty() || fields != IntervalFields.ALL) {
            return this;
        }
        IntervalFields read = readFields(tokens);
        boolean takesDigits = read != IntervalFields.ALL && read.hasSeconds();
        return new TypeName(relation, takesDigits ? readModifiers(tokens) : modifiers, read, array, location);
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

    private static RelationName readName(Tokens tokens) {
        for (Map.Entry<String, String> spelling : SPELLINGS) {
            if (tokens.take(spelling.getKey())) {
                return new RelationName(null, spelling.getValue());
            }
        }
        tokens.take("pg_catalog .");
        return tokens.relationName();
    }

    public static void skipIntervalFields(Tokens tokens) {
        readFields(tokens);
    }

    /** Ranges come after single fields, so they are tried first. */
    private static IntervalFields readFields(Tokens tokens) {
        IntervalFields[] all = IntervalFields.values();
        for (int i = all.length - 1; i > 0; i--) {
            if (tokens.take(all[i].sql())) {
                return all[i];
            }
        }
        return IntervalFields.ALL;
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
        return new TypeName(new RelationName(null, real ? "float4" : "float8"), List.of(), fields, array, location);
    }

    /** The built-in type that this names. */
    public Type resolve() {
        return resolve(unused -> Optional.empty());
    }

    /** The type that this names, which is of {@link Kind#OTHER} if Lockstep does not compute with it. */
    public Type resolve(Function<RelationName, Optional<Type>> enums) {
        Kind kind = KINDS.get(name());
        String arguments = modifiers.isEmpty() ? "" : "(" + String.join(",", modifiers) + ")";
        Type scalar = kind != null
                ? builtIn(kind)
                : enums.apply(relation).filter(found -> modifiers.isEmpty()).orElse(Type.other(name() + arguments));
        return array ? Type.arrayOf(scalar) : scalar;
    }

    private Type builtIn(Kind kind) {
        if (modifiers.isEmpty()) {
            return kind == Kind.INTERVAL ? Type.interval(fields, Type.UNLIMITED) : Type.of(kind);
        } else if (kind == Kind.NUMERIC) {
            requireAtMost(2);
            int scale = modifiers.size() == 2 ? modifier(1, -MAX_NUMERIC_DIGITS, MAX_NUMERIC_DIGITS) : 0;
            return Type.numeric(modifier(0, 1, MAX_NUMERIC_DIGITS), scale);
        } else if (kind == Kind.CHAR || name().equals("varchar")) {
            requireAtMost(1);
            int length = modifier(0, 1, MAX_VARCHAR_LENGTH);
            return kind == Kind.CHAR ? Type.character(length) : Type.varchar(length);
        }
        requireAtMost(
                EnumSet.of(Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.INTERVAL)
                                .contains(kind)
                        ? 1
                        : 0);
        int digits = Math.min(modifier(0, 0, Integer.MAX_VALUE), Temporals.DIGITS);
        return kind == Kind.INTERVAL ? Type.interval(fields, digits) : Type.timestamp(kind, digits);
    }

    private void requireAtMost(int count) {
        if (modifiers.size() > count) {
            throw location.invalid("type " + name() + " does not take these modifiers");
        }
    }

    private int modifier(int index, int lowest, int highest) {
        String text = modifiers.get(index);
        if (!text.matches("-?\\d{1,9}") || Integer.parseInt(text) < lowest || Integer.parseInt(text) > highest) {
            throw location.invalid("this modifier of type " + name() + " must be from " + lowest + " to " + highest);
        }
        return Integer.parseInt(text);
    }
}
