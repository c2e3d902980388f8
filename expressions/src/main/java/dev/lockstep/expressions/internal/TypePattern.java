package dev.lockstep.expressions.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.Locale;

/** The type of one parameter of a function, or of its result. */
public sealed interface TypePattern {
    record Exact(Type type) implements TypePattern {
        @Override
        public String toString() {
            return type.name();
        }
    }

    /** PostgreSQL's pseudo-types. In one call, all but {@link #ANY} are about the same element type. */
    enum Open implements TypePattern {
        /** Any type at all. An untyped literal is text. */
        ANY,
        ANYELEMENT,
        ANYNONARRAY,
        ANYENUM,
        ANYARRAY,
        /** Like {@link #ANYELEMENT}, but arguments of different types are converted to a common one. */
        ANYCOMPATIBLE,
        ANYCOMPATIBLEARRAY;

        public boolean isArray() {
            return this == ANYARRAY || this == ANYCOMPATIBLEARRAY;
        }

        public boolean converts() {
            return this == ANYCOMPATIBLE || this == ANYCOMPATIBLEARRAY;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** All the types of a kind. */
    static TypePattern of(Kind kind) {
        return kind.isWholeType() ? new Exact(Type.of(kind)) : kind == Kind.ENUM ? Open.ANYENUM : Open.ANYARRAY;
    }

    /** Whether a value of this type fits as it is. */
    default boolean admits(Type type) {
        if (!(this instanceof Open open)) {
            return ((Exact) this).type().equals(type.plain());
        }
        return switch (open) {
            case ANY, ANYELEMENT, ANYCOMPATIBLE -> true;
            case ANYNONARRAY -> type.kind() != Kind.ARRAY;
            case ANYENUM -> type.kind() == Kind.ENUM;
            case ANYARRAY, ANYCOMPATIBLEARRAY -> type.kind() == Kind.ARRAY;
        };
    }
}
