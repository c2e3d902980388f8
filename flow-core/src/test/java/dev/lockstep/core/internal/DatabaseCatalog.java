package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.sql.internal.Flow;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The catalog of a database whose tables a test defines, and migrates by defining them all again. */
public final class DatabaseCatalog implements Catalog {
    private String text;
    private Flow definitions;

    public DatabaseCatalog(String sql) {
        define(sql);
    }

    public void define(String sql) {
        if (!sql.equals(text)) {
            text = sql;
            definitions = Flow.parse(sql, "schema.sql");
        }
    }

    public SourceAccess access() {
        return SourceAccess.of(Optional.of(this));
    }

    @Override
    public Optional<Relation> find(RelationName name) {
        return definitions.tables().stream()
                .filter(table -> table.name().equals(name))
                .findAny();
    }

    @Override
    public SourceLocale locale() {
        return new SourceLocale() {
            @Override
            public Map<String, Collation> collations(RelationName table) {
                Map<String, Collation> collations = new HashMap<>();
                find(table).stream()
                        .flatMap(relation -> relation.schema().columns().stream())
                        .filter(column -> column.type().kind().isString())
                        .forEach(column -> collations.put(column.name(), defaultCollation()));
                collations.putAll(definitions.collations().getOrDefault(table, Map.of()));
                return collations;
            }
        };
    }

    /**
     * A table of the store's under its present definition. Every column that is not renamed continues the one of its name.
     *
     * @param renamed the new names of the table, its columns and their labels
     */
    public TypedTable redefined(TypedTable stored, Map<String, String> renamed) {
        String name = stored.name().name();
        Relation now = find(RelationName.of(renamed.getOrDefault(name, name))).orElseThrow();
        Map<String, String> formerNames = new HashMap<>();
        Map<String, Map<String, String>> labels = new HashMap<>();
        for (Column old : stored.relation().schema().columns()) {
            String column = renamed.getOrDefault(old.name(), old.name());
            if (now.schema().names().contains(column)
                    && (renamed.containsKey(old.name()) || !renamed.containsValue(column))) {
                formerNames.put(column, old.name());
                Map<String, String> own = new HashMap<>(renamed);
                own.keySet().retainAll(old.type().scalar().labels());
                labels.put(column, own);
            }
        }
        return stored.redefined(
                now,
                new Redefinition(formerNames, labels, "it was migrated")
                        .withCollations(locale().collations(now.name())));
    }
}
