package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.ViewState;
import io.micrometer.core.instrument.Tags;
import java.util.EnumSet;
import java.util.UUID;
import java.util.function.DoubleSupplier;

/** Every metric of an engine, with its name, its help text and its value. docs/guides/http.md lists them for users. */
public final class MeterDefinitions {
    /** A metric's name as Micrometer writes it, its help text and its labels. */
    public record Series(String name, String help, Tags tags) {}

    /** Takes the figures of one report. A total counts from zero again whenever its {@code identity} changes. */
    public interface Target {
        void gauge(Series series, DoubleSupplier value);

        void counter(Series series, UUID identity, double total);

        void histogram(Series series, UUID identity, ViewMeter.Latency total);
    }

    private final MonitorReport report;
    private final Target target;

    private MeterDefinitions(MonitorReport report, Target target) {
        this.report = report;
        this.target = target;
    }

    /** A figure that is not known is left out. */
    public static void write(MonitorReport report, Target target) {
        new MeterDefinitions(report, target).writeAll();
    }

    private void writeAll() {
        target.gauge(series("sample.age.seconds", "How old these figures are", Tags.empty()), report.ageSeconds());
        gauge("version", "The store's newest version", Tags.empty(), report.version());
        report.sources().forEach(this::writeSource);
        report.store().ifPresent(this::writeStore);
        report.views().forEach(this::writeView);
    }

    private void writeStore(MonitorReport.Store store) {
        gauge("source.log.bytes", "The size of the store's source log", Tags.empty(), store.logBytes());
        store.slotBytes()
                .ifPresent(
                        bytes -> gauge("slot.bytes", "The log that the slot keeps in the source", Tags.empty(), bytes));
        store.slotAgeSeconds()
                .ifPresent(age -> gauge("slot.age.seconds", "How old the slot's figure is", Tags.empty(), age));
        store.sinks().forEach(this::writeSink);
    }

    private void writeSource(MonitorReport.Source source) {
        Tags tags = Tags.of("source", source.name());
        flag(
                "source.up",
                "1 while the source's changes can be read",
                tags,
                source.reading().isUp());
        gauge("source.last.contact.seconds", "The time since the source answered", tags, source.secondsSinceContact());
        source.reading()
                .backlog()
                .ifPresent(backlog -> gauge(
                        "source.backlog." + MonitorReport.unitOf(backlog),
                        "What the source holds that the store has not read",
                        tags,
                        backlog.amount()));
    }

    private void writeSink(MonitorReport.Sink sink) {
        Tags tags = Tags.of("sink", sink.name());
        flag(
                "sink.up",
                "1 while the sink's destination can be written",
                tags,
                sink.reading().isUp());
        gauge("sink.last.contact.seconds", "The time since the destination answered", tags, sink.secondsSinceContact());
        for (MonitorReport.NamedView view : report.views()) {
            flag(
                    "sink.view.failed",
                    "1 if the sink's destination cannot take the view",
                    tags.and("view", view.name()),
                    sink.reading().failedViews().containsKey(view.name()));
        }
    }

    private void writeView(MonitorReport.NamedView named) {
        Tags tags = Tags.of("view", named.name());
        for (ViewState state : EnumSet.complementOf(EnumSet.of(ViewState.RETIRED))) {
            flag("view.state", "1 for the view's state", tags.and("state", state.label()), state == named.state());
        }
        flag(
                "view.rebuild.failed",
                "1 if the view's rebuild has failed",
                tags,
                named.rebuild().flatMap(next -> next.sample().failure()).isPresent());
        gauge(
                "view.state.bytes",
                "The size of the operators' state",
                tags,
                report.state().of(named.view().stored()));

        named.view()
                .sample()
                .work()
                .ifPresent(work -> writeWork(named.view().stored().identity(), work, tags));
        if (named.hasRevision()) {
            writeProgress(named.view(), tags);
        }
        report.sinkLags(named)
                .forEach((sink, lag) -> gauge(
                        "sink.lag.revisions",
                        "The revisions that a sink has yet to take",
                        tags.and("sink", sink),
                        lag));
    }

    private void writeProgress(MonitorSample.View view, Tags tags) {
        gauge("view.revision", "The newest revision", tags, view.sample().head().revision());
        gauge(
                "view.oldest.revision",
                "The oldest revision left",
                tags,
                view.stored().listing().oldest());
        gauge(
                "view.rows",
                "The rows of the newest revision",
                tags,
                view.sample().head().totals().rows());
        view.lagVersions().ifPresent(lag -> gauge("view.lag.versions", "The versions that the view lacks", tags, lag));
        report.lagSeconds(view)
                .ifPresent(lag -> gauge("view.lag.seconds", "How far the view is behind the source", tags, lag));
    }

    private void writeWork(UUID identity, ViewMeter.Reading work, Tags tags) {
        target.counter(
                series("view.input.rows", "The rows that the view has read", tags), identity, (double) work.rowsRead());
        target.counter(
                series("view.busy.seconds", "The engine's time spent on the view", tags),
                identity,
                work.busy().toNanos() / 1e9);
        target.histogram(
                series("view.commit.latency", "From a commit in the source until its revision is visible", tags),
                identity,
                work.latency());
    }

    private void flag(String name, String help, Tags tags, boolean holds) {
        gauge(name, help, tags, holds ? 1 : 0);
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        target.gauge(series(name, help, tags), value::doubleValue);
    }

    private static Series series(String name, String help, Tags tags) {
        return new Series("lockstep." + name, help, tags);
    }
}
