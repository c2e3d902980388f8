package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A view as the catalog keeps it. Its plan is made anew from the SQL at each start, so the planner can improve.
 *
 * @param generations oldest first, and never none
 */
public record StoredView(Listing listing, Optional<ScheduledFailure> ending, List<Generation> generations) {
    public StoredView {
        generations = List.copyOf(generations);
    }

    /** The view as it was at a version, with the columns and the generation that it had then. It is only for reading. */
    public StoredView asOf(long version) {
        ViewDescriptor now = descriptor();
        long revision = now.revisionAt(version);
        ViewDescriptor then = new ViewDescriptor(name(), identity(), now.schemaAt(revision), now.basis());
        return new StoredView(
                listing.with(then.withRepairs(now.repairs())), ending, List.of(generationAt(now.versionOf(revision))));
    }

    /** The newest generation. */
    public Generation generation() {
        return generations.get(generations.size() - 1);
    }

    /** The generation that computes the revision at a version. */
    public Generation generationAt(long version) {
        for (int index = generations.size() - 1; index > 0; index--) {
            if (generations.get(index).firstVersion() <= version) {
                return generations.get(index);
            }
        }
        return generations.get(0);
    }

    /** What its newest generation reads. */
    public ViewInputs inputs() {
        return generation().inputs();
    }

    public Map<RelationName, Relation> meanings() {
        return inputs().meanings();
    }

    public Map<RelationName, InputBinding> bindings() {
        return inputs().bindings();
    }

    public StateOwners owners() {
        return generation().owners();
    }

    public String sql() {
        return generation().sql();
    }

    public LocaleUse localeUse() {
        return generation().use();
    }

    Optional<Repair> unsettledRepair() {
        return descriptor().repairAfter(ViewDescriptor.UNSETTLED - 1);
    }

    public ViewDescriptor descriptor() {
        return listing.view();
    }

    public String name() {
        return descriptor().name();
    }

    public UUID identity() {
        return descriptor().identity();
    }

    public boolean is(Listing.Role role) {
        return listing.role() == role;
    }

    /** Whether an engine maintains it, or would if it had not failed. */
    public boolean isLive() {
        return is(Listing.Role.HOLDER) || is(Listing.Role.SUCCESSOR);
    }

    /**
     * The highest version, up to {@code published}, that its pause, its scheduled failure and its repairs allow it to
     * publish.
     */
    public long reach(long published) {
        long reach = listing.isPaused() ? Math.min(published, listing.pausedAt().getAsLong()) : published;
        if (ending.isPresent()) {
            reach = Math.min(reach, ending.get().version() - 1);
        }
        return descriptor().versionOf(descriptor().revisionAt(reach));
    }

    public Relation relation() {
        return new Relation(RelationName.of(name()), descriptor().schema());
    }

    public ViewStatement statement() {
        return statementOf(generation());
    }

    private ViewStatement statementOf(Generation generation) {
        return Flow.parse(generation.sql(), "the stored SQL of " + name())
                .views()
                .get(0);
    }

    /** Its plan, to be examined. It lacks the code of users' functions. */
    public Query query() {
        return queryOf(generation());
    }

    public Query queryOf(Generation generation) {
        return plan(generation, FunctionRegistry.declaredOnly(generation.functions()));
    }

    /** Its plan for people, and then what has been renamed since its SQL was written. */
    public String explain(StoreCatalog catalog) {
        return inputs().describeRenames(catalog)
                .map(line -> line + "\n")
                .collect(Collectors.joining("", query().explain(), ""));
    }

    /** The same plan, to be run. Fails unless the users' functions are installed as the generation has recorded them. */
    public Query runnableQuery(Generation generation, FunctionRegistry installed) {
        return plan(generation, installed.only(generation.functions()));
    }

    private Query plan(Generation generation, FunctionRegistry functions) {
        return generation.inputs().plan(statementOf(generation), generation.locale(), functions);
    }

    /** Why it waits for a Java function. The catalog keeps this, so that it is known while no engine runs. */
    public Optional<LockstepException> missingFunction() {
        return generation()
                .missing()
                .filter(unused -> isLive())
                .map(reason -> ErrorCode.FUNCTION_MISSING.error(reason).with(Fact.VIEW, name()));
    }

    /** The state to report, given the one that its listing and its files show. A view that waits for a function is paused. */
    public ViewState reportedState(ViewState published) {
        return published != ViewState.FAILED && missingFunction().isPresent() ? ViewState.PAUSED : published;
    }

    /** Whether any generation that it still has calls a Java function. */
    public boolean callsFunctions() {
        return generations.stream().anyMatch(each -> !each.functions().isEmpty());
    }

    public List<UUID> parents() {
        return bound(InputBinding.Parent.class)
                .map(InputBinding.Parent::identity)
                .toList();
    }

    public Map<String, UUID> parentsByName() {
        Map<String, UUID> parents = new LinkedHashMap<>();
        bindings().forEach((name, binding) -> {
            if (binding instanceof InputBinding.Parent parent) {
                parents.put(name.name(), parent.identity());
            }
        });
        return parents;
    }

    /** Without the parents that a catalog lacks. Only a view that has failed can outlive one. */
    StoredView boundWithin(StoreCatalog catalog) {
        return new StoredView(
                listing,
                ending,
                generationsBoundTo(binding -> !(binding instanceof InputBinding.Parent parent)
                        || catalog.find(parent.identity()).isPresent()));
    }

    /** A failed view keeps its rows when a view that it read is replaced, and loses only its binding. */
    public boolean hasOutlivedAParent() {
        return !meanings().values().stream().map(Relation::name).allMatch(bindings()::containsKey)
                && !query().reads().stream().map(Relation::name).allMatch(bindings()::containsKey);
    }

    public List<InputBinding.Table> tables() {
        return bound(InputBinding.Table.class).toList();
    }

    Optional<InputBinding.Table> bindingTo(int table) {
        return bound(InputBinding.Table.class)
                .filter(binding -> binding.number() == table)
                .findAny();
    }

    private <T extends InputBinding> Stream<T> bound(Class<T> kind) {
        return bindings().values().stream().filter(kind::isInstance).map(kind::cast);
    }

    public StoredView with(Listing newListing) {
        return new StoredView(newListing, ending, generations);
    }

    /** With other columns from the repair that starts at a version, or from the start if it has no basis yet. */
    StoredView showingFrom(long version, Schema schema) {
        return with(listing.with(descriptor().withSchemaFrom(version, schema)));
    }

    private List<Generation> generationsBoundTo(Predicate<InputBinding> isKept) {
        return Lists.map(generations, each -> each.reading(each.inputs().keeping(isKept)));
    }

    /** With another newest generation. */
    public StoredView with(Generation newest) {
        List<Generation> changed = new ArrayList<>(generations);
        changed.set(changed.size() - 1, newest);
        return new StoredView(listing, ending, changed);
    }

    StoredView adding(Generation next) {
        List<Generation> more = new ArrayList<>(generations);
        more.add(next);
        return new StoredView(listing, ending, more);
    }

    /** Without the revisions before one, and the repairs and generations that only those had. */
    public StoredView withOldest(long revision) {
        int first = generations.indexOf(generationAt(descriptor().versionOf(revision)));
        return new StoredView(listing.withOldest(revision), ending, generations.subList(first, generations.size()));
    }

    /** The view with a failure scheduled at a version, unless it has one already. */
    public StoredView endingAt(long version, LockstepException cause) {
        return ending.isPresent()
                ? this
                : new StoredView(listing, Optional.of(new ScheduledFailure(version, cause)), generations);
    }

    /**
     * The view as a former identity. It keeps its SQL and the meanings of its names, from which its ORDER BY is
     * planned.
     */
    StoredView former(Listing.Takeover takeover) {
        return new StoredView(listing.asFormer(takeover), Optional.empty(), generationsBoundTo(binding -> false));
    }

    /**
     * The view as a retired one. It keeps its SQL, so that a flow which still holds that statement does not bring it
     * back.
     */
    StoredView retired() {
        return new StoredView(
                Listing.of(descriptor()).as(Listing.Role.RETIRED),
                Optional.empty(),
                List.of(generation().reading(ViewInputs.NONE)));
    }

    void write(ByteSink out, CollationCodec collations) {
        listing.write(out);
        out.putList(ending.stream().toList(), end -> end.write(out));
        out.putList(generations, generation -> generation.write(out, collations));
    }

    static StoredView read(ByteSource in, int format, CollationCodec collations) {
        Supplier<List<Generation>> generations = () -> in.getList(() -> Generation.read(in, format, collations));
        if (format >= 4) {
            return new StoredView(
                    Listing.read(in, format), in.getOptional(() -> ScheduledFailure.read(in)), generations.get());
        } else if (format > 1) {
            return readWithSharedInputs(in, format, Listing.read(in, format), generations);
        }
        // Catalog format 1 has one generation and no locale. The generation's fields come before and after the
        // listing.
        int owner = in.getCount();
        Listing listing = Listing.read(in, format);
        Generation only = Generation.first(owner, in.getString(), StoredLocale.UNKNOWN, LocaleUse.NONE);
        return readWithSharedInputs(in, format, listing, () -> List.of(only));
    }

    /** Before catalog format 4, all generations of a view have the same inputs. */
    private static StoredView readWithSharedInputs(
            ByteSource in, int format, Listing listing, Supplier<List<Generation>> generations) {
        ViewInputs inputs = ViewInputs.read(in, format);
        return new StoredView(
                listing,
                in.getOptional(() -> ScheduledFailure.read(in)),
                Lists.map(generations.get(), generation -> generation.reading(inputs)));
    }
}
