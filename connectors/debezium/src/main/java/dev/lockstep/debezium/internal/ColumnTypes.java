package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import org.postgresql.core.Oid;

/** PostgreSQL's types as Lockstep's, from the catalog and from the stream. A domain counts as its base type. */
final class ColumnTypes {
    private static final int VARLENA_HEADER = 4;
    private static final int MAX_NUMERIC_PRECISION = 1000;
    private static final int TIMESTAMP_DIGITS = 6;

    private ColumnTypes() {}

    /** The type of a catalog entry, whose modifier is -1 where it has none. */
    static Type ofCatalog(int oid, int modifier, String name) {
        Type plain = plain(oid, name);
        if (modifier < 0) {
            return plain;
        }
        int packed = modifier - VARLENA_HEADER;
        return switch (oid) {
            case Oid.NUMERIC -> Type.numeric(packed >> 16, signedScale(packed));
            case Oid.VARCHAR -> Type.varchar(packed);
            case Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> Type.timestamp(plain.kind(), modifier);
            default -> plain;
        };
    }

    /** The type of a streamed column, whose length and scale are the driver's, and huge where they are unlimited. */
    static Type ofStream(int oid, int length, int scale) {
        Type plain = plain(oid, Kind.OTHER.sqlName());
        return switch (oid) {
            case Oid.NUMERIC -> length > MAX_NUMERIC_PRECISION ? plain : Type.numeric(length, signedScale(scale));
            case Oid.VARCHAR -> length == Integer.MAX_VALUE ? plain : Type.varchar(length);
            case Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> Type.timestamp(plain.kind(), scale);
            default -> plain;
        };
    }

    /** Whether a column that the store knows by one type may take values that were sent as another. */
    static boolean accepts(Type stored, Type sent) {
        if (stored.kind() == Kind.OTHER) {
            // No view reads such a column, so any text will do.
            return sent.kind() == Kind.OTHER || sent.kind() == Kind.TEXT;
        }
        return stored.kind() == sent.kind() && precision(stored) == precision(sent) && stored.scale() == sent.scale();
    }

    /** Whether each value of one type is the same value of another, with the same key. */
    static boolean widens(Type stored, Type sent) {
        if (stored.kind().isInteger()) {
            // A narrower integer is as good, since the server refuses a value that does not fit.
            return sent.kind().isInteger();
        }
        if (stored.kind() != sent.kind()) {
            return stored.kind() == Kind.REAL && sent.kind() == Kind.DOUBLE;
        }
        return precision(sent) == Type.UNLIMITED
                || (precision(stored) != Type.UNLIMITED
                        && precision(sent) >= precision(stored)
                        && sent.scale() >= stored.scale());
    }

    private static int precision(Type type) {
        boolean timestamp = type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
        return timestamp && type.precision() == Type.UNLIMITED ? TIMESTAMP_DIGITS : type.precision();
    }

    /** A numeric's scale is the low eleven bits of its modifier, in two's complement. */
    private static int signedScale(int packed) {
        return packed << 21 >> 21;
    }

    private static Type plain(int oid, String name) {
        Kind kind = switch (oid) {
            case Oid.BOOL -> Kind.BOOLEAN;
            case Oid.INT2 -> Kind.SMALLINT;
            case Oid.INT4 -> Kind.INTEGER;
            case Oid.INT8 -> Kind.BIGINT;
            case Oid.NUMERIC -> Kind.NUMERIC;
            case Oid.FLOAT4 -> Kind.REAL;
            case Oid.FLOAT8 -> Kind.DOUBLE;
            case Oid.TEXT, Oid.VARCHAR -> Kind.TEXT;
            case Oid.DATE -> Kind.DATE;
            case Oid.TIMESTAMP -> Kind.TIMESTAMP;
            case Oid.TIMESTAMPTZ -> Kind.TIMESTAMPTZ;
            case Oid.UUID -> Kind.UUID;
            case Oid.BYTEA -> Kind.BYTEA;
            default -> Kind.OTHER;
        };
        return kind == Kind.OTHER ? Type.other(name) : Type.of(kind);
    }
}
