package dev.lockstep.mysql.ddl.internal;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Works out from MySQL's column definitions how those columns appear in Debezium's events. */
public final class ColumnsInEvents {
    private ColumnsInEvents() {}

    /** Reads one definition, with the type that its values have in events. */
    public static Column read(TokenCursor definition) {
        return MySqlColumn.read(definition, TextEncoding.DEFAULT, List.of()).inEventsOf("");
    }

    /**
     * The defaults of nullable columns, which events may carry in place of null.
     *
     * @param statement the CREATE TABLE that defines the table
     */
    public static List<Caveat> defaults(TokenCursor statement, MySqlTable table) {
        while (!statement.at("(")) {
            statement.next();
        }
        List<Caveat> caveats = new ArrayList<>();
        for (TokenCursor element : statement.group()) {
            if (!MySqlTable.atConstraint(element)) {
                String name = element.name();
                element.after("default")
                        .filter(value -> !value.at("null")
                                && table.column(name)
                                        .filter(MySqlColumn::nullable)
                                        .isPresent())
                        .ifPresent(value -> caveats.add(
                                new Caveat(Caveat.Hazard.DEFAULT, table.name(), Set.of(name), literal(value))));
            }
        }
        return caveats;
    }

    /** Empty for a default that is computed. */
    private static String literal(TokenCursor value) {
        String sign = value.take("-") ? "-" : "";
        value.take("b");
        if (!value.atName()) {
            return value.at("(") ? "" : value.next();
        }
        String number = value.next() + (value.take(".") ? "." + value.next() : "");
        return Character.isDigit(number.charAt(0)) ? sign + number : "";
    }
}
