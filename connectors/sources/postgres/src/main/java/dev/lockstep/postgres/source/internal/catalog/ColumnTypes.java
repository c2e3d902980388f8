package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.internal.type.IntervalFields;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import org.postgresql.core.Oid;

/** PostgreSQL's types as Lockstep's. */
public final class ColumnTypes {
    private static final int VARLENA_HEADER = 4;
    private static final int ANY_DIGITS = 0xFFFF;

    private static final int MONTH = 1 << 1;
    private static final int YEAR = 1 << 2;
    private static final int DAY = 1 << 3;
    private static final int HOUR = 1 << 10;
    private static final int MINUTE = 1 << 11;
    private static final int SECOND = 1 << 12;

    private ColumnTypes() {}

    /** A built-in type that is no array. The modifier is -1 where there is none, and the name serves any other type. */
    public static Type of(long oid, int modifier, String name) {
        Kind kind = kindOf((int) oid);
        if (kind == Kind.OTHER || modifier < 0) {
            return kind == Kind.OTHER ? Type.other(name) : Type.of(kind);
        }
        int packed = modifier - VARLENA_HEADER;
        return switch ((int) oid) {
            case Oid.NUMERIC -> Type.numeric(packed >> 16, signedScale(packed));
            case Oid.VARCHAR -> Type.varchar(packed);
            case Oid.BPCHAR -> Type.character(packed);
            case Oid.TIME, Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> Type.timestamp(kind, modifier);
            case Oid.INTERVAL ->
                Type.interval(
                        intervalFields(modifier >> 16),
                        (modifier & ANY_DIGITS) == ANY_DIGITS ? Type.UNLIMITED : modifier & ANY_DIGITS);
            default -> Type.of(kind);
        };
    }

    /** A numeric's scale is the low eleven bits of its modifier, in two's complement. */
    private static int signedScale(int packed) {
        return packed << 21 >> 21;
    }

    private static IntervalFields intervalFields(int mask) {
        return switch (mask) {
            case YEAR -> IntervalFields.YEAR;
            case MONTH -> IntervalFields.MONTH;
            case DAY -> IntervalFields.DAY;
            case HOUR -> IntervalFields.HOUR;
            case MINUTE -> IntervalFields.MINUTE;
            case SECOND -> IntervalFields.SECOND;
            case YEAR | MONTH -> IntervalFields.YEAR_TO_MONTH;
            case DAY | HOUR -> IntervalFields.DAY_TO_HOUR;
            case DAY | HOUR | MINUTE -> IntervalFields.DAY_TO_MINUTE;
            case DAY | HOUR | MINUTE | SECOND -> IntervalFields.DAY_TO_SECOND;
            case HOUR | MINUTE -> IntervalFields.HOUR_TO_MINUTE;
            case HOUR | MINUTE | SECOND -> IntervalFields.HOUR_TO_SECOND;
            case MINUTE | SECOND -> IntervalFields.MINUTE_TO_SECOND;
            default -> IntervalFields.ALL;
        };
    }

    private static Kind kindOf(int oid) {
        return switch (oid) {
            case Oid.BOOL -> Kind.BOOLEAN;
            case Oid.INT2 -> Kind.SMALLINT;
            case Oid.INT4 -> Kind.INTEGER;
            case Oid.INT8 -> Kind.BIGINT;
            case Oid.NUMERIC -> Kind.NUMERIC;
            case Oid.FLOAT4 -> Kind.REAL;
            case Oid.FLOAT8 -> Kind.DOUBLE;
            case Oid.TEXT, Oid.VARCHAR -> Kind.TEXT;
            case Oid.BPCHAR -> Kind.CHAR;
            case Oid.DATE -> Kind.DATE;
            case Oid.TIME -> Kind.TIME;
            case Oid.TIMESTAMP -> Kind.TIMESTAMP;
            case Oid.TIMESTAMPTZ -> Kind.TIMESTAMPTZ;
            case Oid.INTERVAL -> Kind.INTERVAL;
            case Oid.UUID -> Kind.UUID;
            case Oid.BYTEA -> Kind.BYTEA;
            case Oid.JSON -> Kind.JSON;
            case Oid.JSONB -> Kind.JSONB;
            default -> Kind.OTHER;
        };
    }
}
