package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a store captures and maintains. A table's number is its index, and a view comes after those that it reads.
 *
 * @param positioned the sources in which the store has a position. Any other is new, or is being started over.
 * @param nextOwner the first number that no operator state has had
 */
public record StoreCatalog(
        UUID storeId,
        Limits limits,
        Set<String> positioned,
        int nextOwner,
        List<StoredTable> tables,
        List<StoredView> views) {
    public StoreCatalog {
        positioned = Collections.unmodifiableSet(new TreeSet<>(positioned));
        tables = List.copyOf(tables);
        views = List.copyOf(views);
    }

    public static StoreCatalog empty(UUID storeId) {
        return new StoreCatalog(storeId, Limits.DEFAULT, Set.of(), 1, List.of(), List.of());
    }

    /** Without any table or live view. Only a store that has logged nothing can use table numbers again. */
    public StoreCatalog emptied() {
        return new StoreCatalog(
                storeId,
                limits,
                positioned,
                nextOwner,
                List.of(),
                views.stream().filter(view -> view.is(Listing.Role.RETIRED)).toList());
    }

    /** The default source's followed tables that a view is built on, or all of them. */
    public List<SourceTable> followedFor(Optional<String> view) {
        Predicate<StoredTable> matters = table -> view.isEmpty() || isBuiltOn(holder(view.get()), table.number());
        return tables.stream()
                .filter(table -> table.isFollowed() && table.source().equals(Commit.DEFAULT_SOURCE))
                .filter(matters)
                .map(StoredTable::asStored)
                .toList();
    }

    Optional<StoredView> find(UUID identity) {
        return liveViews().stream()
                .filter(view -> view.identity().equals(identity))
                .findAny();
    }

    /** A view, and then all that it is built on. */
    Stream<StoredView> lineage(StoredView view) {
        List<StoredView> found = new ArrayList<>(List.of(view));
        for (int next = 0; next < found.size(); next++) {
            found.get(next)
                    .parents()
                    .forEach(parent ->
                            find(parent).filter(known -> !found.contains(known)).ifPresent(found::add));
        }
        return found.stream();
    }

    /** Whether a view reads a table, itself or through its parents. */
    boolean isBuiltOn(StoredView view, int table) {
        return lineage(view).anyMatch(ancestor -> ancestor.bindingTo(table).isPresent());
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

    /** The views that are not retired. */
    public List<StoredView> liveViews() {
        return views.stream().filter(view -> !view.is(Listing.Role.RETIRED)).toList();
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
        return new StoreCatalog(storeId, newLimits, positioned, nextOwner, tables, views);
    }

    public boolean awaits(String source) {
        return !positioned.contains(source);
    }

    public StoreCatalog awaiting(String source, boolean awaits) {
        Set<String> sources = new HashSet<>(positioned);
        if (awaits) {
            sources.remove(source);
        } else {
            sources.add(source);
        }
        return new StoreCatalog(storeId, limits, sources, nextOwner, tables, views);
    }

    public StoreCatalog withViews(List<StoredView> newViews) {
        return new StoreCatalog(storeId, limits, positioned, nextOwner, tables, newViews);
    }

    public StoreCatalog mapViews(UnaryOperator<StoredView> change) {
        return withViews(views.stream()
                .map(view -> view.is(Listing.Role.RETIRED) ? view : change.apply(view))
                .toList());
    }

    StoreCatalog without(Predicate<StoredView> dropped) {
        return withViews(views.stream().filter(dropped.negate()).toList());
    }

    /** The view must have {@link #nextOwner}. */
    StoreCatalog adding(StoredView view) {
        List<StoredView> more = Stream.concat(views.stream(), Stream.of(view)).toList();
        return new StoreCatalog(storeId, limits, positioned, nextOwner + Owners.COUNT, tables, more);
    }

    /** Replaces the table of this number, or adds it if it has the next. */
    StoreCatalog with(StoredTable table) {
        List<StoredTable> changed = new ArrayList<>(tables);
        if (table.number() == changed.size()) {
            changed.add(table);
        } else {
            changed.set(table.number(), table);
        }
        return new StoreCatalog(storeId, limits, positioned, nextOwner, changed, views);
    }

    public void write(ByteSink out) {
        limits.write(out.putUuid(storeId));
        out.putList(positioned, out::putString).putUnsigned(nextOwner);
        out.putList(tables, table -> table.write(out)).putList(views, view -> view.write(out));
    }

    public static StoreCatalog read(ByteSource in) {
        return new StoreCatalog(
                in.getUuid(),
                Limits.read(in),
                Set.copyOf(in.getList(in::getString)),
                in.getCount(),
                in.getList(() -> StoredTable.read(in)),
                in.getList(() -> StoredView.read(in)));
    }
}
