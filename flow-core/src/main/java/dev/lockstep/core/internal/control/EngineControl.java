package dev.lockstep.core.internal.control;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.LiveSnapshot;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.lifecycle.ViewProgress;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.spi.source.Source;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries out one caller's requests on an engine in this process. */
public final class EngineControl implements Control {
    /** Who feeds the engine, which decides how long a command waits. */
    private enum Mode {
        /** The engine was opened for this caller, so a snapshot is taken only if the caller has brought a source. */
        STOPPED_STORE,

        /** The caller is another process. It waits until the running engine has taken any snapshot. */
        SOCKET,

        /** The caller is the engine's own program, which may have yet to attach the source. It does not wait for a snapshot. */
        EMBEDDED
    }

    private final LiveEngine engine;
    private final Mode mode;
    private final Optional<RunningEngine> running;

    /** The source that a stopped store reads when a table needs a snapshot. */
    private final Optional<Source> source;

    private final Closer held = new Closer();
    private @Nullable StoreSnapshot snapshot;

    private EngineControl(LiveEngine engine, Mode mode, Optional<RunningEngine> running, Optional<Source> source) {
        this.engine = engine;
        this.mode = mode;
        this.running = running;
        this.source = source;
    }

    /** Takes over an engine that was opened for one caller, and closes it at the end. */
    static EngineControl ofStoppedStore(LiveEngine engine, Optional<Source> source, Cancellation cancellation) {
        EngineControl control = new EngineControl(engine, Mode.STOPPED_STORE, Optional.empty(), source);
        Runnable stop = () -> {
            source.ifPresent(Source::stop);
            engine.stop();
        };
        control.held.add(engine::close);
        control.held.add(cancellation.onCancel(stop));
        engine.onBreakdown(stop);
        return control;
    }

    static EngineControl forSocket(RunningEngine running) {
        return new EngineControl(running.live(), Mode.SOCKET, Optional.of(running), Optional.empty());
    }

    public static EngineControl embedded(RunningEngine running) {
        return new EngineControl(running.live(), Mode.EMBEDDED, Optional.of(running), Optional.empty());
    }

    @Override
    public String send(ControlRequest request) {
        return switch (request.verb()) {
            case ACTIVATE -> {
                Flow flow = Flow.parse(request.word(0), request.word(1));
                yield start(sourceAccess(), (views, access) -> views.activate(flow, access, request.flag(2)));
            }
            case REBUILD ->
                start(accessForRebuild(request.flag(1)), (views, access) -> views.rebuild(request.word(0), access));
            case REBUILD_ALL ->
                start(
                        accessForRebuild(request.flag(0)),
                        (views, access) -> views.rebuildAll(access, request.flag(0) && mode == Mode.STOPPED_STORE));
            case PAUSE -> pause(request.word(0));
            case RESUME -> {
                engine.run(core -> core.lifecycle().resume(request.word(0)));
                yield await(Set.of(request.word(0)));
            }
            case RETIRE -> {
                engine.run(core -> core.lifecycle().retire(request.word(0)));
                yield "";
            }
            case PIN ->
                Long.toString(command(views -> views.pin(
                        request.word(0),
                        request.word(1),
                        request.number(2),
                        request.optionalWord(3).map(UUID::fromString))));
            case UNPIN -> Boolean.toString(command(views -> views.unpin(request.word(0), request.word(1))));
            case POSITION -> positionOrNothing();
            case HOLD -> hold();
            case CATCH_UP -> catchUp();
            case FREEZE -> freeze();
            case SNAPSHOT -> takeSnapshot();
            case KEEP -> Long.toString(snapshot().keepFrom(Long.parseLong(request.word(0))));
            case PAGE ->
                ControlRequest.pack(snapshot()
                        .read(
                                Integer.parseInt(request.word(0)),
                                Long.parseLong(request.word(1)),
                                KeySpans.read(ControlRequest.unpack(request.word(2))))
                        .write(new ByteSink()));
            case STATUS -> AnswerCodec.writeStatus(running.orElseThrow().health());
            case PING -> "";
        };
    }

    private <T> T command(Function<Lifecycle, T> command) {
        return engine.call(core -> command.apply(core.lifecycle()));
    }

    private <T> T ask(Function<ViewProgress, T> question) {
        return engine.call(core -> question.apply(core.progress()));
    }

    private SourceAccess sourceAccess() {
        return running.map(RunningEngine::sourceAccess)
                .or(() -> source.map(present -> SourceAccess.of(CatalogSource.catalogOf(present))))
                .orElse(SourceAccess.NONE);
    }

    private SourceAccess accessForRebuild(boolean fromSource) {
        if (fromSource && mode == Mode.STOPPED_STORE && source.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "no engine is running, so a rebuild from the source must be given the source");
        }
        return fromSource ? sourceAccess() : SourceAccess.NONE;
    }

    private String start(SourceAccess access, BiFunction<Lifecycle, SourceAccess, Set<String>> activation) {
        Set<String> views = DeferredCatalog.activate(engine, access, activation);
        running.ifPresent(RunningEngine::startNewTables);
        return await(views);
    }

    private String pause(String view) {
        engine.run(core -> core.lifecycle().pause(view));
        // After a crash the view may have revisions to publish again.
        settle(views -> views.hasSettled(view));
        return outcomes(Set.of(view), List.of());
    }

    private String await(Set<String> views) {
        if (source.isPresent() && ask(ViewProgress::needsSource)) {
            SourceRunner.run(source.get(), engine.sourceContext(), true);
        }
        settle(all -> all.haveSettled(views));
        return outcomes(views, ask(all -> all.heldUp(views)));
    }

    private void settle(Predicate<ViewProgress> isSettled) {
        if (!engine.await((core, isIdle) -> (isIdle && mode != Mode.SOCKET) || isSettled.test(core.progress()))) {
            engine.requireSound();
            throw ControlClient.cutShort(engine.folder());
        }
    }

    private String outcomes(Set<String> views, List<String> heldUp) {
        return AnswerCodec.writeOutcomes(engine.call(core -> views.stream()
                .map(view -> outcome(view, core.progress(), heldUp.contains(view)))
                .toList()));
    }

    private ViewOutcome outcome(String name, ViewProgress progress, boolean isHeldUp) {
        Optional<PublishedView> view = new RevisionStore(engine.folder()).find(name);
        Head head = view.filter(found -> found.listing().role() != Listing.Role.RETIRED)
                .map(PublishedView::head)
                .orElse(Head.NONE);
        return new ViewOutcome(
                name,
                view.map(PublishedView::state).orElse(ViewState.BACKFILLING),
                head.exists() ? OptionalLong.of(head.revision()) : OptionalLong.empty(),
                progress.failures(name::equals).stream().findFirst(),
                isHeldUp ? Optional.of(describeDelay(name, progress)) : Optional.empty());
    }

    private String describeDelay(String name, ViewProgress progress) {
        List<PublishedView> identities = new RevisionStore(engine.folder())
                .all().stream()
                        .filter(view -> view.descriptor().name().equals(name))
                        .toList();
        boolean isRebuilding =
                identities.stream().anyMatch(view -> view.listing().role() == Listing.Role.SUCCESSOR);
        String opening = isRebuilding ? "its rebuild waits for " : "waits for ";
        if (mode != Mode.SOCKET && progress.needsSource()) {
            return opening + (mode == Mode.EMBEDDED ? "a snapshot" : "a snapshot, which `lockstep run` takes");
        }
        boolean isRepairing = identities.stream().anyMatch(view -> view.state() == ViewState.REPAIRING);
        return opening + (isRepairing ? "a repair" : "another view that is paused or has failed");
    }

    private String hold() {
        Engine.Hold hold = engine.call(Engine::holdTables);
        held.add(() -> engine.run(unused -> hold.release().run()));
        return Long.toString(hold.version());
    }

    private String takeSnapshot() {
        StoreSnapshot taken = LiveSnapshot.of(engine);
        held.add(taken::close);
        snapshot = taken;
        ByteSink answer = new ByteSink().putUnsigned(taken.version());
        taken.catalog().write(answer);
        return ControlRequest.pack(answer);
    }

    private StoreSnapshot snapshot() {
        return requireNonNull(snapshot);
    }

    private String catchUp() {
        if (mode == Mode.STOPPED_STORE) {
            SourceRunner.run(source.orElseThrow(), engine.sourceContext(), true);
            engine.await((core, isIdle) -> isIdle);
        }
        return positionOrNothing();
    }

    private String positionOrNothing() {
        return engine.sourceContext().store().position().orElse("");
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
    public void close() {
        held.close();
    }
}
