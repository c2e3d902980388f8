package dev.lockstep.core.internal.control;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.Lifecycle;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.LiveSnapshot;
import dev.lockstep.core.internal.Standing;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.query.Snapshot;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.Source;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out one caller's requests on an engine. */
final class Session implements Control {
    private final LiveEngine engine;
    /** The source that is read just for the client's connection, when a table needs a snapshot. */
    private final Optional<Source> source;

    private final Supplier<SourceAccess> sources;
    /** Whether the engine was opened for the client's connection, so that nobody else feeds it or closes it. */
    private final boolean ownsEngine;

    private final Closer held = new Closer();
    private @Nullable Snapshot snapshot;

    private Session(LiveEngine engine, Optional<Source> source, Supplier<SourceAccess> sources, boolean ownsEngine) {
        this.sources = sources;
        this.engine = engine;
        this.source = source;
        this.ownsEngine = ownsEngine;
    }

    static Session owning(LiveEngine engine, Optional<Source> source) {
        Session session = new Session(
                engine,
                source,
                () -> source.map(present -> SourceAccess.of(present.catalog())).orElse(SourceAccess.NONE),
                true);
        session.held.add(engine::close);
        engine.onBreakdown(session::stop);
        return session;
    }

    static Session visiting(LiveEngine engine, Supplier<SourceAccess> sources) {
        return new Session(engine, Optional.empty(), sources, false);
    }

    @Override
    public String send(Request request) {
        return switch (request.verb()) {
            case ACTIVATE -> {
                Flow flow = Flow.parse(request.word(0), request.word(1));
                yield start(true, (views, access) -> views.activate(flow, access, request.flag(2)));
            }
            case REBUILD -> start(request.flag(1), (views, access) -> views.rebuild(request.word(0), access));
            case REBUILD_ALL ->
                start(request.flag(0), (views, access) -> views.rebuildAll(access, request.flag(0) && ownsEngine));
            case PAUSE -> pause(request.word(0));
            case RESUME -> {
                engine.run(core -> core.lifecycle().resume(request.word(0)));
                yield await(Set.of(request.word(0)));
            }
            case RETIRE -> {
                engine.run(core -> core.lifecycle().retire(request.word(0)));
                yield describe(request.word(0));
            }
            case PIN ->
                request.word(0) + " is pinned from revision "
                        + command(views -> views.pin(
                                request.word(0),
                                request.word(1),
                                request.number(2),
                                request.optionalWord(3).map(UUID::fromString)))
                        + " as "
                        + request.word(1);
            case UNPIN ->
                request.word(0)
                        + (command(views -> views.unpin(request.word(0), request.word(1)))
                                ? " is no longer pinned as "
                                : " was not pinned as ")
                        + request.word(1);
            case POSITION -> positionOrNothing();
            case HOLD -> hold();
            case CATCH_UP -> catchUp();
            case FREEZE -> freeze();
            case SNAPSHOT -> takeSnapshot();
            case KEEP -> Long.toString(snapshot().keepFrom(Long.parseLong(request.word(0))));
            case PAGE ->
                Request.pack(snapshot()
                        .read(
                                Integer.parseInt(request.word(0)),
                                Long.parseLong(request.word(1)),
                                KeySpans.read(Request.unpack(request.word(2))))
                        .write(new ByteSink()));
            case HEALTH -> Request.pack(new Health(engine.sourceReadings()).write(new ByteSink()));
            case PING -> "";
        };
    }

    private <T> T command(Function<Lifecycle, T> command) {
        return engine.call(core -> command.apply(core.lifecycle()));
    }

    private <T> T ask(Function<Standing, T> question) {
        return engine.call(core -> question.apply(core.standing()));
    }

    private String start(boolean usesSource, BiFunction<Lifecycle, SourceAccess, Set<String>> activation) {
        return await(Lookups.activate(engine, usesSource ? sources.get() : SourceAccess.NONE, activation));
    }

    private String pause(String view) {
        engine.run(core -> core.lifecycle().pause(view));
        // After a crash the view may have revisions to publish again.
        settle(views -> views.hasSettled(view));
        return describe(view);
    }

    private String await(Set<String> views) {
        if (ownsEngine && source.isPresent() && ask(Standing::needsSource)) {
            source.get().run(engine.ingest(), true);
        }
        settle(all -> all.haveSettled(views));
        Optional<LockstepException> failure =
                ask(all -> all.failures(views::contains)).stream().findFirst();
        if (failure.isPresent()) {
            throw failure.get();
        }
        List<String> heldUp = ask(all -> all.heldUp(views));
        return views.stream()
                .map(view -> describe(view) + (heldUp.contains(view) ? ", and " + describeWait(view) : ""))
                .collect(joining("\n"));
    }

    /** A running engine takes its own snapshots, so there only another view can hold one up. */
    private String describeWait(String name) {
        List<PublishedView> identities = new RevisionStore(engine.folder())
                .all().stream()
                        .filter(view -> view.descriptor().name().equals(name))
                        .toList();
        boolean isRebuilding =
                identities.stream().anyMatch(view -> view.listing().role() == Listing.Role.SUCCESSOR);
        boolean isRepairing = identities.stream().anyMatch(view -> view.state() == ViewState.REPAIRING);
        return (isRebuilding ? "its rebuild waits for " : "waits for ")
                + (ownsEngine && ask(Standing::needsSource)
                        ? "a snapshot, which `lockstep run` takes"
                        : isRepairing ? "a repair" : "another view that is paused or has failed");
    }

    private void settle(Predicate<Standing> isSettled) {
        if (!engine.await((core, isIdle) -> (ownsEngine && isIdle) || isSettled.test(core.standing()))) {
            engine.requireSound();
            throw ControlClient.stopped(engine.folder());
        }
    }

    private String describe(String name) {
        return engine.call(unused -> new RevisionStore(engine.folder())
                .find(name)
                .map(view -> {
                    Head head = view.listing().role() == Listing.Role.RETIRED ? Head.NONE : view.head();
                    return name + " is " + view.state().label()
                            + (head.exists() ? " at revision " + head.revision() : "");
                })
                .orElse(name + " is " + ViewState.BACKFILLING.label()));
    }

    private String hold() {
        Engine.Hold hold = engine.call(Engine::holdTables);
        held.add(() -> engine.run(unused -> hold.release().run()));
        return Long.toString(hold.version());
    }

    private String takeSnapshot() {
        Snapshot taken = LiveSnapshot.of(engine);
        held.add(taken::close);
        snapshot = taken;
        ByteSink answer = new ByteSink().putUnsigned(taken.version());
        taken.catalog().write(answer);
        return Request.pack(answer);
    }

    private Snapshot snapshot() {
        return requireNonNull(snapshot);
    }

    private String catchUp() {
        if (ownsEngine) {
            source.orElseThrow().run(engine.ingest(), true);
            engine.await((core, isIdle) -> isIdle);
        }
        return positionOrNothing();
    }

    private String positionOrNothing() {
        return engine.call(core -> core.ingest().position().orElse(""));
    }

    private String freeze() {
        Path copy = engine.call(Engine::freeze);
        held.add(() -> Disk.delete(copy));
        return copy.getFileName().toString();
    }

    @Override
    public boolean isRemote() {
        return false;
    }

    @Override
    public void stop() {
        source.ifPresent(Source::stop);
        engine.stop();
    }

    @Override
    public void close() {
        held.close();
    }
}
