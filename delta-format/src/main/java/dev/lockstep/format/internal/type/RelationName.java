package dev.lockstep.format.internal.type;

import org.jspecify.annotations.Nullable;

/** The name of a table or view, with SQL's quoting and case folding already undone. */
public record RelationName(@Nullable String schema, String name) {
    public static RelationName of(String name) {
        return new RelationName(null, name);
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
