package dev.lockstep.core.plan;

import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;

/** Writes names and values as SQL. Stores compare this text with what they hold, so its form never changes. */
final class Sql {
    private Sql() {}

    static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String literal(Object value) {
        Kind kind = JavaValues.kindOf(value);
        return "CAST('"
                + TextForm.format(kind, JavaValues.exact(Type.of(kind), value)).replace("'", "''") + "' AS "
                + kind.sqlName() + ")";
    }
}
