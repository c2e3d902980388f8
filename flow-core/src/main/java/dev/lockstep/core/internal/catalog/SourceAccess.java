package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.delta.Commit;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * What an activation can get from the sources.
 *
 * @param takesSnapshots whether they will copy the tables that the store lacks
 * @param catalogs the table definitions of those that have their own, by the source's name
 * @param declaring the source of a new table that the flow declares
 */
public record SourceAccess(boolean takesSnapshots, Map<String, Catalog> catalogs, String declaring) {
    public static final SourceAccess NONE = new SourceAccess(false, Map.of(), Commit.DEFAULT_SOURCE);

    /** A store's one source, with its catalog if it has one. */
    public static SourceAccess of(Optional<Catalog> catalog) {
        return new SourceAccess(
                true,
                catalog.map(tables -> Map.of(Commit.DEFAULT_SOURCE, tables)).orElse(Map.of()),
                Commit.DEFAULT_SOURCE);
    }

    /** Whether a source can be asked for its tables. A fallback knows less than the flow does. */
    public boolean hasCatalog(String source) {
        Catalog catalog = catalogs.get(source);
        return catalog != null && !catalog.isFallback();
    }

    public SourceAccess through(UnaryOperator<Catalog> wrapper) {
        Map<String, Catalog> wrapped = new TreeMap<>(catalogs);
        wrapped.replaceAll((name, catalog) -> wrapper.apply(catalog));
        return new SourceAccess(takesSnapshots, wrapped, declaring);
    }
}
