package dev.lockstep.mysql.ddl.internal;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * A column as MySQL defines it.
 *
 * @param typeName such as {@code mediumint}
 * @param arguments the type's sizes or labels
 * @param isCounter whether it has AUTO_INCREMENT
 */
public record MySqlColumn(
        String name,
        MySqlTypeFamily family,
        String typeName,
        List<String> arguments,
        boolean unsigned,
        TextEncoding encoding,
        boolean nullable,
        boolean isCounter,
        Storage storage) {
    private static final Type UNSIGNED_LONG = Type.numeric(20, 0);

    /** Stores keep these names. */
    public enum Storage {
        PLAIN,
        /** Generated as the row is written. */
        STORED,
        /** Generated as the row is read. */
        VIRTUAL,
        COMPRESSED
    }

    /**
     * Moves past the name and the type, and leaves the cursor at the column's options.
     *
     * @param inherited the table's encoding
     */
    public static MySqlColumn read(TokenCursor words, TextEncoding inherited, List<String> key) {
        String name = words.name();
        String type = words.name().toLowerCase(Locale.ROOT);
        List<TokenCursor> items = words.at("(") ? words.group() : List.of();
        // The server strips the blanks that end a label.
        List<String> arguments = items.stream()
                .map(item -> item.next().replaceFirst(" +\\z", ""))
                .toList();
        TextEncoding encoding = inherited.overriddenBy(words);
        if (words.has("binary") && !words.has("collate")) {
            encoding = new TextEncoding(encoding.charset(), encoding.charset() + "_bin");
        }
        // Only a client writes a label in hexadecimal or in pieces, or changes a type by the word after it.
        boolean isPlain = items.stream().allMatch(TokenCursor::atEnd)
                && !words.at("varying", "ascii", "unicode", "byte", "binary ascii", "binary unicode");
        MySqlTypeFamily family = isPlain ? MySqlTypeFamily.of(type) : MySqlTypeFamily.OTHER;

        if (family != MySqlTypeFamily.ENUM
                && family != MySqlTypeFamily.SET
                && !arguments.stream().allMatch(size -> size.matches("\\d{1,9}"))) {
            family = MySqlTypeFamily.OTHER;
        } else if (family == MySqlTypeFamily.TEXT && isCheckedAsJson(words)) {
            family = MySqlTypeFamily.JSON_TEXT;
        }
        return new MySqlColumn(
                name,
                family,
                type,
                arguments,
                words.has("unsigned", "zerofill"),
                family.hasCharset() ? encoding : TextEncoding.DEFAULT,
                !words.has("not null") && key.stream().noneMatch(name::equalsIgnoreCase),
                words.has("auto_increment", "serial default value"),
                storageOf(words));
    }

    private static boolean isCheckedAsJson(TokenCursor options) {
        return options.after("check (")
                .filter(check -> check.at("json_valid ("))
                .isPresent();
    }

    private static Storage storageOf(TokenCursor options) {
        if (options.has("compressed")) {
            return Storage.COMPRESSED;
        } else if (options.has("as (")) {
            return options.has("stored", "persistent") ? Storage.STORED : Storage.VIRTUAL;
        }
        return Storage.PLAIN;
    }

    /** A size that the type was given, or else what it has without one. */
    public int size(int index, int fallback) {
        return index < arguments.size() ? Integer.parseInt(arguments.get(index)) : fallback;
    }

    /** The width of an integer. */
    public int bytes() {
        return switch (typeName) {
            case "bigint" -> 8;
            case "int", "integer" -> 4;
            case "mediumint" -> 3;
            case "smallint" -> 2;
            default -> 1;
        };
    }

    public MySqlColumn named(String newName) {
        return new MySqlColumn(newName, family, typeName, arguments, unsigned, encoding, nullable, isCounter, storage);
    }

    public MySqlColumn notNull() {
        return new MySqlColumn(name, family, typeName, arguments, unsigned, encoding, false, isCounter, storage);
    }

    public MySqlColumn in(TextEncoding newEncoding, String newTypeName) {
        return new MySqlColumn(
                name, family, newTypeName, arguments, unsigned, newEncoding, nullable, isCounter, storage);
    }

    /** Whether Lockstep has a type for it. */
    public boolean isReadable() {
        return type("").kind() != Kind.OTHER;
    }

    public boolean isWiderThanLong() {
        return family == MySqlTypeFamily.BIT ? size(0, 1) == Long.SIZE : unsigned && bytes() == Long.BYTES;
    }

    /** The column with Lockstep's type. An enum is named after the table and the column. */
    public Column inTable(String table) {
        return new Column(name, type(table), nullable);
    }

    /**
     * The column with the type that it has in Debezium's events. A UUID is unreadable there, because Debezium moves
     * its trailing zero bytes to the front.
     */
    Column inEventsOf(String table) {
        Type type = switch (family) {
            case BIT -> size(0, 1) == 1 ? Type.BOOLEAN : Type.of(Kind.BYTEA);
            case TIME -> Type.of(Kind.TIME);
            case UUID -> Type.other("uuid as Debezium garbles it");
            default -> type(table);
        };
        return new Column(name, type, nullable);
    }

    private Type type(String table) {
        if (family.hasCharset() && !encoding.isKnown()) {
            return Type.other(typeName + " CHARACTER SET " + encoding.charset());
        } else if (mayHaveLostLabels()) {
            return Type.other(typeName + " with a label that the server cannot show");
        }
        return switch (family) {
            case INTEGER -> integer(bytes() * Byte.SIZE + (unsigned ? 1 : 0));
            case BIT -> size(0, 1) == 1 ? Type.BOOLEAN : integer(size(0, 1) + 1);
            case YEAR -> Type.of(Kind.SMALLINT);
            case DECIMAL -> Type.numeric(size(0, 10), size(1, 0));
            case FLOAT -> Type.of(Kind.REAL);
            case DOUBLE -> Type.DOUBLE;
            case CHAR, VARCHAR -> Type.varchar(Math.max(1, size(0, 1)));
            case TEXT, SET -> Type.TEXT;
            case BINARY, VARBINARY, BLOB -> Type.of(Kind.BYTEA);
            case DATE -> Type.of(Kind.DATE);
            case DATETIME -> Type.timestamp(Kind.TIMESTAMP, Math.min(size(0, 0), Temporals.DIGITS));
            case TIMESTAMP -> Type.timestamp(Kind.TIMESTAMPTZ, Math.min(size(0, 0), Temporals.DIGITS));
            case TIME -> Type.INTERVAL;
            case ENUM -> Type.enumOf(table + "_" + name, arguments);
            case JSON, JSON_TEXT -> Type.JSONB;
            case UUID -> Type.of(Kind.UUID);
            case OTHER -> Type.other(typeName);
        };
    }

    /**
     * Whether a label may be wrong, since the server shows a question mark for each character of four bytes, such as
     * an emoji.
     */
    private boolean mayHaveLostLabels() {
        return (family == MySqlTypeFamily.ENUM || family == MySqlTypeFamily.SET)
                && encoding.charset().matches("utf8mb4|utf16.*")
                && arguments.stream().anyMatch(label -> label.contains("?"));
    }

    /** The narrowest type with so many bits, the sign among them. */
    private static Type integer(int bits) {
        return bits > Long.SIZE
                ? UNSIGNED_LONG
                : Type.of(bits > Integer.SIZE ? Kind.BIGINT : bits > Short.SIZE ? Kind.INTEGER : Kind.SMALLINT);
    }
}
