package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a store captures and maintains. A table's number is its index, and a view comes after those that it reads.
 *
 * @param positioned the sources in which the store has a position. Any other is new, or is being replaced by a rebuild.
 * @param startingOver those of them that cannot go on from their positions, and whose next snapshot repairs the views
 * @param nextOwner the first number that no operator state has had
 * @param locales by source, what was last learned of its time zone and collations
 */
public record StoreCatalog(
        UUID storeId,
        Limits limits,
        Set<String> positioned,
        Set<String> startingOver,
        int nextOwner,
        List<StoredTable> tables,
        List<StoredView> views,
        Map<String, StoredLocale> locales) {
    public StoreCatalog {
        positioned = Collections.unmodifiableSet(new TreeSet<>(positioned));
        startingOver = Collections.unmodifiableSet(new TreeSet<>(startingOver));
        tables = List.copyOf(tables);
        views = List.copyOf(views);
        locales = Collections.unmodifiableMap(new TreeMap<>(locales));
    }

    public static StoreCatalog empty(UUID storeId) {
        return new StoreCatalog(storeId, Limits.DEFAULT, Set.of(), Set.of(), 1, List.of(), List.of(), Map.of());
    }

    /** Without any table or live view. Only a store that has logged nothing can use table numbers again. */
    public StoreCatalog emptied() {
        return new StoreCatalog(
                storeId,
                limits,
                positioned,
                startingOver,
                nextOwner,
                List.of(),
                views.stream().filter(view -> view.is(Listing.Role.RETIRED)).toList(),
                Map.of());
    }

    /** The default source's followed tables that a view is built on, or all of them. */
    public List<TypedTable> followedFor(Optional<String> view) {
        return tablesFor(view)
                .filter(StoredTable::isFollowed)
                .map(StoredTable::asStored)
                .toList();
    }

    /** The names of the other tables of the default source: those that were lost, or wait for a snapshot. */
    public List<RelationName> unfollowedFor(Optional<String> view) {
        return tablesFor(view)
                .filter(table -> !table.isFollowed())
                .map(StoredTable::name)
                .toList();
    }

    private Stream<StoredTable> tablesFor(Optional<String> view) {
        return tables.stream()
                .filter(table -> !table.isReleased() && table.source().equals(Commit.DEFAULT_SOURCE))
                .filter(table -> view.isEmpty() || isBuiltOn(holder(view.get()), table.number()));
    }

    public Optional<StoredView> find(UUID identity) {
        return liveViews().stream()
                .filter(view -> view.identity().equals(identity))
                .findAny();
    }

    /** A view, and then all that it is built on. */
    public Stream<StoredView> lineage(StoredView view) {
        List<StoredView> found = new ArrayList<>(List.of(view));
        for (int next = 0; next < found.size(); next++) {
            found.get(next)
                    .parents()
                    .forEach(parent ->
                            find(parent).filter(known -> !found.contains(known)).ifPresent(found::add));
        }
        return found.stream();
    }

    /** The names of the columns that views read of a table. */
    public Set<String> columnsRead(StoredTable table) {
        return columnsRead(table, view -> true);
    }

    Set<String> columnsRead(StoredTable table, Predicate<StoredView> counts) {
        return liveViews().stream()
                .filter(counts)
                .flatMap(view -> view.bindingTo(table.number()).stream())
                .flatMap(binding -> binding.reads().stream())
                .collect(Collectors.toSet());
    }

    /** The names by which views know a table. */
    public Set<RelationName> namesOf(int table) {
        return liveViews().stream()
                .flatMap(view -> view.inputs().namesOf(table).stream())
                .collect(Collectors.toSet());
    }

    /**
     * The snapshot that a table is to get next. While views hold for its repair, that is one of the table which the stored origin
     * describes, since only by that can the source tell which columns continue theirs. It is only of the stale partitions if the
     * others are sound. Any request for other columns comes after, as does one that is ahead of the log.
     */
    public Optional<TypedTable> nextSnapshotOf(StoredTable table) {
        boolean holdsViews = !table.isFollowed()
                && !awaits(table.source())
                && !table.layout().origin().isEmpty()
                && liveViews().stream()
                        .anyMatch(view -> view.bindingTo(table.number()).isPresent()
                                && view.ending().isEmpty()
                                && view.unsettledRepair().isPresent());
        return holdsViews || asksAheadOfLog(table)
                ? table.wanted()
                        .map(copy -> table.takesChanges() && !table.isFollowed()
                                ? table.asStored()
                                : table.asRepairKeeping(copy))
                : table.asWanted();
    }

    /** Whether a database's followed table is wanted without a column that views read, whose rename may be yet to be reported. */
    boolean asksAheadOfLog(StoredTable table) {
        Set<String> read =
                new HashSet<>(columnsRead(table, view -> view.descriptor().hasBasis()));
        read.retainAll(table.layout().schema().names());
        return table.isFollowed()
                && !awaits(table.source())
                && locales.getOrDefault(table.source(), StoredLocale.UNKNOWN)
                        .zone()
                        .isPresent()
                && table.wanted()
                        .filter(copy -> !copy.schema().names().containsAll(read))
                        .isPresent();
    }

    /** Whether a view reads a table, itself or through its parents. */
    boolean isBuiltOn(StoredView view, int table) {
        return lineage(view).anyMatch(ancestor -> ancestor.bindingTo(table).isPresent());
    }

    /** Why a view, or one that it is built on, cannot be computed on this machine for now. */
    public Optional<LockstepException> refusalBeneath(StoredView view) {
        return lineage(view)
                .flatMap(ancestor -> ancestor.generation().refusal().stream())
                .findFirst();
    }

    /** The sources of the tables that a view is built on. */
    public Stream<String> sourcesOf(StoredView view) {
        return lineage(view)
                .flatMap(ancestor -> ancestor.tables().stream())
                .map(table -> tables.get(table.number()).source());
    }

    /** The views that have a name here, and do not have it in another catalog. */
    public List<StoredView> holdersMissingFrom(StoreCatalog other) {
        return views.stream()
                .filter(view -> view.is(Listing.Role.HOLDER)
                        && other.find(view.identity())
                                .filter(same -> same.is(Listing.Role.HOLDER))
                                .isEmpty())
                .toList();
    }

    /** Whether it holds state for a view or a table that another catalog has no use for. */
    public boolean holdsMoreThan(StoreCatalog other) {
        return liveViews().stream().anyMatch(view -> other.find(view.identity()).isEmpty())
                || other.tables.stream().filter(StoredTable::isReleased).count()
                        > tables.stream().filter(StoredTable::isReleased).count();
    }

    /**
     * The identities that currently have a view's name, called holders, and the successors that are being built to
     * replace them.
     */
    public List<StoredView> liveViews() {
        return views.stream().filter(StoredView::isLive).toList();
    }

    public List<StoredView> viewsWithHistory() {
        return views.stream().filter(view -> !view.is(Listing.Role.RETIRED)).toList();
    }

    /** The identities that have given up their names and still have history, oldest first. */
    public List<StoredView> formerViews() {
        return views.stream().filter(view -> view.is(Listing.Role.FORMER)).toList();
    }

    public List<Listing> listings() {
        return views.stream().map(StoredView::listing).toList();
    }

    public Optional<StoredView> find(String name, Listing.Role role) {
        return views.stream()
                .filter(view -> view.name().equals(name) && view.is(role))
                .findAny();
    }

    /** The view that has a name. Refuses one that is unknown or retired. */
    public StoredView holder(String name) {
        return find(name, Listing.Role.HOLDER)
                .orElseThrow(() -> find(name, Listing.Role.RETIRED).isPresent()
                        ? RevisionStore.retired(name)
                        : RevisionStore.unknown(name, listings()));
    }

    public StoreCatalog with(Limits newLimits) {
        return new StoreCatalog(storeId, newLimits, positioned, startingOver, nextOwner, tables, views, locales);
    }

    public boolean awaits(String source) {
        return !positioned.contains(source);
    }

    /** Either way, the source is no longer starting over. */
    public StoreCatalog awaiting(String source, boolean awaits) {
        return new StoreCatalog(
                storeId,
                limits,
                setting(positioned, source, !awaits),
                setting(startingOver, source, false),
                nextOwner,
                tables,
                views,
                locales);
    }

    /** Whether a source's stream can go on from the position that the store has. */
    public boolean canResume(String source) {
        return !awaits(source) && !startingOver.contains(source);
    }

    StoreCatalog startingOver(String source) {
        return new StoreCatalog(
                storeId, limits, positioned, setting(startingOver, source, true), nextOwner, tables, views, locales);
    }

    private static Set<String> setting(Set<String> sources, String source, boolean isIn) {
        Set<String> changed = new HashSet<>(sources);
        if (isIn) {
            changed.add(source);
        } else {
            changed.remove(source);
        }
        return changed;
    }

    public StoreCatalog withViews(List<StoredView> newViews) {
        return new StoreCatalog(storeId, limits, positioned, startingOver, nextOwner, tables, newViews, locales);
    }

    public StoreCatalog mapViews(UnaryOperator<StoredView> change) {
        return withViews(views.stream()
                .map(view -> view.isLive() ? change.apply(view) : view)
                .toList());
    }

    public StoreCatalog without(Predicate<StoredView> dropped) {
        return withViews(views.stream().filter(dropped.negate()).toList());
    }

    /** The view must have {@link #nextOwner}. */
    public StoreCatalog adding(StoredView view) {
        List<StoredView> more = Stream.concat(views.stream(), Stream.of(view)).toList();
        return withNewOwners().withViews(more);
    }

    /** Marks {@link #nextOwner} as taken. */
    StoreCatalog withNewOwners() {
        return new StoreCatalog(
                storeId, limits, positioned, startingOver, nextOwner + StateOwners.COUNT, tables, views, locales);
    }

    public StoreCatalog withLocales(Map<String, StoredLocale> newLocales) {
        return new StoreCatalog(storeId, limits, positioned, startingOver, nextOwner, tables, views, newLocales);
    }

    /** Replaces the view of this identity. */
    public StoreCatalog with(StoredView changed) {
        return withViews(views.stream()
                .map(view -> view.identity().equals(changed.identity()) ? changed : view)
                .toList());
    }

    /** Replaces the table of this number, or adds it if it has the next. */
    public StoreCatalog with(StoredTable table) {
        List<StoredTable> changed = new ArrayList<>(tables);
        if (table.number() == changed.size()) {
            changed.add(table);
        } else {
            changed.set(table.number(), table);
        }
        return new StoreCatalog(storeId, limits, positioned, startingOver, nextOwner, changed, views, locales);
    }

    public void write(ByteSink out) {
        limits.write(out.putUuid(storeId));
        out.putList(positioned, out::putString)
                .putList(startingOver, out::putString)
                .putUnsigned(nextOwner);
        CollationCodec collations = new CollationCodec();
        out.putList(tables, table -> table.write(out)).putList(views, view -> view.write(out, collations));
        out.putList(locales.entrySet(), locale -> locale.getValue().write(out.putString(locale.getKey()), collations));
    }

    public static StoreCatalog read(ByteSource in, int format) {
        CollationCodec collations = new CollationCodec();
        return new StoreCatalog(
                in.getUuid(),
                Limits.read(in),
                Set.copyOf(in.getList(in::getString)),
                format < 4 ? Set.of() : Set.copyOf(in.getList(in::getString)),
                in.getCount(),
                in.getList(() -> StoredTable.read(in, format)),
                in.getList(() -> StoredView.read(in, format, collations)),
                format == 1 ? Map.of() : in.getMap(in::getString, () -> StoredLocale.read(in, collations)));
    }
}
