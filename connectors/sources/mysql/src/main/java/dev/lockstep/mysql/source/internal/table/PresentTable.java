package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.source.internal.ddl.MySqlOrigin;
import dev.lockstep.mysql.source.internal.ddl.Renames;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerCollations;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The server's table from which a wanted table is to be copied now.
 *
 * @param former the wanted table's origin, if it is to be repaired
 */
public record PresentTable(TypedTable wanted, Optional<MySqlOrigin> former, CreateStatement statement) {
    /** How long a column that was dropped may take to be back under its name, before the views that read it fail. */
    private static final long SWAP_GRACE_SECONDS = 3;

    /**
     * Prefers a table with a name that the views use to the one that was renamed. Fails with SCHEMA_CHANGED if there is neither.
     */
    public static PresentTable find(MySqlSession session, StoreDetails store, TypedTable wanted) {
        Optional<MySqlOrigin> former =
                Optional.of(wanted).filter(table -> !table.origin().isEmpty()).map(MySqlOrigin::of);
        RelationName followed = former.map(origin -> origin.renames().table()).orElseGet(wanted::name);
        Set<RelationName> inUse = store.namesInUse(wanted);
        Stream<RelationName> preferred = inUse.stream()
                .sorted(Comparator.comparing((RelationName name) -> !name.equals(followed))
                        .thenComparing(RelationName::toString));
        return new PresentTable(
                wanted,
                former,
                preferred
                        .flatMap(name -> CreateStatement.read(session, name).stream())
                        .filter(found -> !found.isView())
                        .findFirst()
                        .orElseGet(() -> CreateStatement.require(session, followed)));
    }

    private Renames renames() {
        return former.map(MySqlOrigin::renames).orElseGet(() -> Renames.none(wanted.name()));
    }

    /** Whether a column that a view reads has only just been dropped, and no other has taken its name yet. */
    public boolean awaitsColumn(MySqlSession session, StoreDetails store) {
        Collection<String> continued =
                renames().successors(wanted, statement.table()).values();
        return renames().dropped().stream()
                        .anyMatch(column -> store.isRead(wanted, column) && !continued.contains(column))
                && Math.abs(Long.parseLong(session.text("SELECT unix_timestamp()"))
                                - renames().lastDrop())
                        <= SWAP_GRACE_SECONDS;
    }

    /** The wanted table with this one's definition and origin, or a refusal. */
    public TypedTable define(MySqlSession session) {
        MySqlTable now = statement.table();
        Finding.requireNoneBlocks(MySqlTableRequirements.examine(session, TableUse.of(now.relation())));
        String origin = MySqlOrigin.of(
                        now,
                        statement.partitioning(),
                        ReplicaState.read(session).mark())
                .with(now.name().equals(renames().table()) ? renames().settled() : Renames.none(now.name()), "")
                .text();
        if (former.isEmpty() && now.relation().equals(wanted.relation())) {
            return wanted.withOrigin(origin);
        }
        Redefinition how =
                new Redefinition(renames().successors(wanted, now), Map.of(), "it was copied with another definition");
        Set<String> unlogged = new HashSet<>();
        now.columns().stream()
                .filter(column -> column.storage() == MySqlColumn.Storage.VIRTUAL)
                .forEach(column -> unlogged.add(column.name()));
        // The views of a table that is repaired were checked against its earlier definition.
        if (former.isPresent() && !MySqlServerRequirements.logsCascades(session)) {
            List<Cascade> known = former.get().definition().cascades().stream()
                    .map(cascade -> cascade.renaming(renames()::lastNameOf))
                    .toList();
            unlogged.addAll(NewCascades.changedColumns(known, now.cascades(), now));
        }
        TypedTable redefined =
                wanted.redefined(now.relation(), how.withCollations(ServerCollations.ofColumns(session, now)));
        unlogged.removeAll(redefined.omitted());
        return redefined.withOrigin(origin).withAltered(unlogged);
    }
}
