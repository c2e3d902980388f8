package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells which table a name means during an {@link Activation}, by the sources' catalogs and by the store's own tables. */
final class TableNames {
    /** A table, and the source that has it. */
    private record Found(String source, Relation table) {}

    private record Question(RelationName name, boolean isForFallbacks) {}

    private final StoreCatalog before;
    private final SourceAccess sources;
    private final List<StoredTable> tables;
    private final Map<Question, List<Found>> lookedUp = new HashMap<>();

    /** @param tables the store's, to which the activation goes on adding */
    TableNames(StoreCatalog before, SourceAccess sources, List<StoredTable> tables) {
        this.before = before;
        this.sources = sources;
        this.tables = tables;
    }

    /**
     * What a name means to a view that replaces a former one. Without the source's search path it is the table that it was
     * before, and so it is if the source has renamed that table and given its name to no other.
     */
    Optional<Relation> find(RelationName name, Optional<StoredView> former) {
        Optional<RelationName> before = former.map(StoredView::inputs)
                .flatMap(inputs -> Optional.ofNullable(inputs.meanings().get(name))
                        .map(known -> inputs.table(known.name())
                                .map(table -> tables.get(table.number()).name())
                                .orElse(known.name())));
        return sources.catalogs().keySet().stream().noneMatch(sources::hasCatalog)
                ? find(before.orElse(name))
                : find(name).or(() -> before.flatMap(this::find));
    }

    /** What a name means: a source's table as it is now, or the store's where its source has no catalog to ask. */
    Optional<Relation> find(RelationName name) {
        List<Relation> matches = Stream.concat(
                        inCatalogs(name, false).stream().map(Found::table),
                        stored(name).map(List::of).orElseGet(() -> namesakes(name)).stream()
                                .filter(table -> !sources.hasCatalog(table.source()))
                                .map(StoredTable::definition))
                .toList();
        if (matches.isEmpty()) {
            matches = inCatalogs(name, true).stream().map(Found::table).toList();
        }
        if (matches.size() > 1) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("several schemas or sources have a table of this name")
                    .with(Fact.TABLE, name);
        }
        return matches.stream().findFirst();
    }

    Stream<String> all() {
        return Stream.concat(
                tables.stream()
                        .filter(table -> !table.isReleased())
                        .map(table -> table.name().name()),
                sources.catalogs().values().stream().flatMap(source -> source.names().stream()));
    }

    private List<Found> inCatalogs(RelationName name, boolean areFallbacks) {
        return lookedUp.computeIfAbsent(
                new Question(name, areFallbacks),
                unused -> sources.catalogs().entrySet().stream()
                        .filter(source -> source.getValue().isFallback() == areFallbacks)
                        .flatMap(source ->
                                source.getValue().find(name).map(table -> new Found(source.getKey(), table)).stream())
                        .toList());
    }

    /** A name without a schema matches that name in any schema. */
    List<StoredTable> namesakes(RelationName name) {
        return tables.stream()
                .filter(table -> !table.isReleased()
                        && table.name().name().equals(name.name())
                        && (name.schema() == null || table.name().schema() == null))
                .toList();
    }

    Optional<StoredTable> stored(RelationName name) {
        return tables.stream()
                .filter(table -> !table.isReleased() && table.name().equals(name))
                .findAny();
    }

    /** The stored table that a name means or once meant, with what its source has yet to report of it. */
    Optional<UnreportedChanges> changesUnder(RelationName name) {
        Optional<StoredTable> known = declaredAs(name);
        return find(name)
                .or(() -> known.flatMap(table -> find(table.name())))
                .flatMap(this::changesOf)
                .or(() -> known.map(table -> new UnreportedChanges(table, table.definition())));
    }

    /** The stored table that a source's table is, with what the source has yet to report of it. */
    Optional<UnreportedChanges> changesOf(Relation present) {
        return stored(present.name())
                .map(table -> new UnreportedChanges(table, present))
                .or(() -> renamedTo(present));
    }

    /** The one stored table whose name its source no longer has, and which looks like a table that is new to the store. */
    private Optional<UnreportedChanges> renamedTo(Relation present) {
        String source = sourceOf(present.name());
        List<UnreportedChanges> candidates = tables.stream()
                .filter(table -> table.source().equals(source) && sources.hasCatalog(source))
                .filter(table -> table.layout().version() > 0
                        && (table.isFollowed() || table.wanted().isPresent()))
                .map(table -> new UnreportedChanges(table, present))
                .filter(changes -> changes.isLikelyRenamed()
                        && inCatalogs(changes.stored().name(), false).isEmpty())
                .toList();
        return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
    }

    /** The table that a flow's name stands for, also if the source has renamed it since. */
    Optional<StoredTable> declaredAs(RelationName name) {
        Predicate<RelationName> isMeant = known ->
                known.equals(name) || (name.schema() == null && known.name().equals(name.name()));
        return tables.stream()
                .filter(table -> !table.isReleased() && isDatabase(table.source()))
                .filter(table -> isMeant.test(table.name())
                        || table.formerNames().table().stream().anyMatch(isMeant))
                .findFirst();
    }

    RelationName nameOf(int table) {
        return tables.get(table).name();
    }

    /**
     * Whether a source is a live database. If it is not connected now, as for a stopped store, a stored time zone shows
     * that it is one.
     */
    boolean isDatabase(String source) {
        boolean startsOver = sources.takesSnapshots() && before.awaits(source);
        return sources.hasCatalog(source)
                || (!startsOver
                        && before.locales()
                                .getOrDefault(source, StoredLocale.UNKNOWN)
                                .zone()
                                .isPresent());
    }

    /** The source of a table that has been found. */
    String sourceOf(RelationName name) {
        return stored(name)
                .map(StoredTable::source)
                .or(() -> lookedUp.values().stream()
                        .flatMap(List::stream)
                        .filter(found -> found.table().name().equals(name))
                        .map(Found::source)
                        .findAny())
                .orElse(sources.declaring());
    }
}
