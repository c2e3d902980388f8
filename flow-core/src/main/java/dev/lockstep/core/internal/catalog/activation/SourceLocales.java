package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Query;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Plans statements in the locales of a store's sources. A source that can be asked gives its locale as it is now, and any
 * other has the one that the store last learned.
 */
public final class SourceLocales {
    /** Where the relations that a statement reads come from. */
    public interface Origins {
        /** The view that a relation's name means, if it is no table's. */
        Optional<StoredView> view(RelationName relation);

        /** The source of a table, or those of all the tables beneath a view. */
        Stream<String> sources(RelationName relation);

        /**
         * The collations of a table by the statement's names for its columns.
         *
         * @param stored gives them for a table's present name, by the present names of its columns
         */
        default Map<String, Collation> collations(
                RelationName table, Function<RelationName, Map<String, Collation>> stored) {
            return stored.apply(table);
        }
    }

    /** A plan, with the answers that give the same one again. */
    public record Planned<T>(T plan, StoredLocale locale) {}

    private final Map<String, SourceLocale> live = new TreeMap<>();
    private final Map<String, StoredLocale> known;

    /**
     * The stored columns. Their source reports a rename or another collation at its place in the log, and the catalog may be
     * ahead of that. So only a new version of the collation that a column has is taken from the catalog.
     */
    private final Map<RelationName, Set<String>> reported = new HashMap<>();

    public SourceLocales(StoreCatalog catalog, SourceAccess sources) {
        known = new TreeMap<>(catalog.locales());
        if (sources.takesSnapshots() && catalog.awaits(sources.declaring())) {
            // The store is starting over, perhaps from another kind of source.
            known.remove(sources.declaring());
        }
        sources.catalogs().forEach((source, tables) -> {
            if (sources.hasCatalog(source)) {
                SourceLocale locale = tables.locale();
                live.put(source, locale);
                known.put(source, of(source).withDefaults(Optional.of(locale.timeZone()), locale));
                of(source).named().keySet().forEach(name -> named(source, name));
            }
        });
        for (StoredTable table : catalog.tables()) {
            if (table.isFollowed()
                    || table.wanted().filter(StoredTable.Wanted::isRepair).isPresent()) {
                Set<String> columns = new HashSet<>(table.layout().schema().names());
                columns.removeAll(table.layout().omitted());
                reported.put(table.name(), columns);
            }
            if (!table.isReleased()) {
                collations(table.source(), table.name());
            }
        }
    }

    /** Whether a source that can be asked now says something else than the store has. */
    public static boolean haveChanged(StoreCatalog catalog, SourceAccess sources) {
        SourceLocales now = new SourceLocales(catalog, sources);
        return now.hasLiveSource() && !now.learned().equals(catalog.locales());
    }

    boolean hasLiveSource() {
        return !live.isEmpty();
    }

    /** Notes the collations that a flow gives the columns of a table whose source has no catalog. */
    void declare(String source, RelationName table, Map<String, Collation> collations) {
        if (of(source).zone().isEmpty() && !collations.equals(of(source).collations(table))) {
            known.put(source, of(source).withColumns(table, collations));
        }
    }

    /** By source, all that is known now. */
    Map<String, StoredLocale> learned() {
        return known;
    }

    private StoredLocale of(String source) {
        return known.getOrDefault(source, StoredLocale.UNKNOWN);
    }

    private Map<String, Collation> collations(String source, RelationName table) {
        Map<String, Collation> current =
                live.getOrDefault(source, SourceLocale.NEUTRAL).collations(table);
        // A table that the source has dropped has none, which is no change of collation.
        if (!current.isEmpty()) {
            Map<String, Collation> next = new TreeMap<>(current);
            of(source).collations(table).forEach((column, stored) -> {
                if (reported.getOrDefault(table, Set.of()).contains(column)) {
                    next.put(
                            column,
                            Stream.concat(Stream.ofNullable(current.get(column)), current.values().stream())
                                    .filter(present -> present.name().equals(stored.name()))
                                    .findFirst()
                                    .orElse(stored));
                }
            });
            known.put(source, of(source).withColumns(table, next));
        }
        return of(source).collations(table);
    }

    private Optional<Collation> named(String source, RelationName name) {
        live.getOrDefault(source, SourceLocale.NEUTRAL)
                .findCollation(name)
                .ifPresent(collation -> known.put(source, of(source).withNamed(name, collation)));
        return of(source).findCollation(name);
    }

    /**
     * Plans in the locale of the source whose tables the statement reads. With several sources, only a first plan tells
     * which that is.
     *
     * @param fixedZone holds in place of the source's
     */
    public <T> Planned<T> plan(
            Function<SourceLocale, T> planner,
            Function<T, Query> queryOf,
            Origins origins,
            Optional<String> fixedZone) {
        List<String> databases = known.keySet().stream()
                .filter(source -> of(source).zone().isPresent())
                .toList();
        String likely = databases.size() == 1 ? databases.get(0) : "";
        Planned<T> first = new Recorder(likely, origins, fixedZone).plan(planner);
        List<String> read = queryOf.apply(first.plan()).reads().stream()
                .flatMap(relation -> origins.sources(relation.name()))
                .distinct()
                .sorted()
                .toList();
        List<String> own = read.stream().filter(databases::contains).toList();
        String source = own.isEmpty() ? (read.isEmpty() ? likely : "") : own.get(0);
        Planned<T> planned = source.equals(likely) ? first : new Recorder(source, origins, fixedZone).plan(planner);
        for (String other : own) {
            if (!of(other).zone().equals(of(source).zone())) {
                requireSameZone(
                        queryOf.apply(planned.plan()),
                        queryOf.apply(new Recorder(other, origins, fixedZone)
                                .plan(planner)
                                .plan()));
            }
        }
        return planned;
    }

    private static void requireSameZone(Query one, Query other) {
        if (!one.locale().timeZone().equals(other.locale().timeZone())) {
            throw ErrorCode.VIEW_MAY_DIFFER
                    .error("the rows depend on the time zone, and the sources of its tables are in "
                            + one.locale().timeZone().orElse("") + " and "
                            + other.locale().timeZone().orElse(""))
                    .with(
                            Fact.REMEDY,
                            "SET timezone = '" + one.locale().timeZone().orElse("UTC") + "';");
        }
    }

    /** Answers one planning's questions, and remembers the answers. */
    private final class Recorder implements SourceLocale {
        private final String source;
        private final Origins origins;
        private StoredLocale answers;

        Recorder(String source, Origins origins, Optional<String> fixedZone) {
            this.source = source;
            this.origins = origins;
            this.answers = StoredLocale.UNKNOWN.withDefaults(fixedZone.or(of(source)::zone), of(source));
        }

        <T> Planned<T> plan(Function<SourceLocale, T> planner) {
            T plan = planner.apply(this);
            return new Planned<>(plan, answers);
        }

        @Override
        public String timeZone() {
            return answers.timeZone();
        }

        @Override
        public FormatSymbols formatSymbols() {
            return answers.formatSymbols();
        }

        @Override
        public Collation defaultCollation() {
            return answers.defaultCollation();
        }

        @Override
        public Map<String, Collation> collations(RelationName relation) {
            Map<String, Collation> columns = origins.view(relation)
                    .map(view -> view.localeUse().columns())
                    .or(() -> origins.sources(relation)
                            .findAny()
                            .map(own ->
                                    origins.collations(relation, table -> SourceLocales.this.collations(own, table))))
                    .orElse(Map.of());
            answers = answers.withColumns(relation, columns);
            return columns;
        }

        @Override
        public Optional<Collation> findCollation(RelationName name) {
            Optional<Collation> found = named(source, name);
            found.ifPresent(collation -> answers = answers.withNamed(name, collation));
            return found;
        }
    }
}
