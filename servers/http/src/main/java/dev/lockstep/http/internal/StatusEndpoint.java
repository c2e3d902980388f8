package dev.lockstep.http.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.access.internal.Redaction;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.metrics.MonitorReport;
import dev.lockstep.core.internal.metrics.MonitorSample;
import dev.lockstep.core.internal.probe.EngineSample;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.Repair;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.PlanMeter;
import dev.lockstep.spi.source.SourceMonitor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Answers {@code /api/status} and {@code /api/plan}. A figure that is not known is null. */
record StatusEndpoint(MonitorReport report, Principal principal, JsonGenerator json) {
    static void sendAll(HttpCall call, Principal principal, ServedEngine engine) throws IOException {
        MonitorReport report = engine.reportFor(principal);
        call.parameters();
        call.sendJson(HttpCall.object(json -> new StatusEndpoint(report, principal, json).writeAll()));
    }

    static void sendPlan(HttpCall call, Principal principal, ServedEngine engine) throws IOException {
        MonitorReport report = engine.reportFor(principal);
        String name = call.parameters("view").view();
        MonitorReport.NamedView named = report.views().stream()
                .filter(view -> view.name().equals(name))
                .findAny()
                .orElseThrow(() -> ServedEngine.unknown(name));
        call.sendJson(HttpCall.object(json -> new StatusEndpoint(report, principal, json).writePlan(named.view())));
    }

    private void writeAll() throws IOException {
        json.writeStringField("time", report.time().toString());
        json.writeNumberField("version", report.version());
        writeRates("versions_per_second", report.versionRates());
        if (report.store().isPresent()) {
            MonitorReport.Store store = report.store().get();
            json.writeNumberField("log_bytes", store.logBytes());
            writeFigure("slot_bytes", store.slotBytes());
            writeFigure("slot_age_seconds", store.slotAgeSeconds());
            json.writeArrayFieldStart("sinks");
            for (MonitorReport.Sink sink : store.sinks()) {
                writeSink(sink);
            }
            json.writeEndArray();
        }
        json.writeArrayFieldStart("sources");
        for (MonitorReport.Source source : report.sources()) {
            writeSource(source);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("views");
        for (MonitorReport.NamedView named : report.views()) {
            json.writeStartObject();
            writeView(named);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeSource(MonitorReport.Source source) throws IOException {
        SourceMonitor.Reading reading = source.reading();
        json.writeStartObject();
        json.writeStringField("source", source.name());
        json.writeBooleanField("up", reading.isUp());
        json.writeNumberField("last_contact_seconds", source.secondsSinceContact());
        if (reading.backlog().isPresent()) {
            json.writeNumberField(
                    "backlog_" + MonitorReport.unitOf(reading.backlog().get()),
                    reading.backlog().get().amount());
        }
        // The problem is a driver's message, which can name hosts, logins and tables.
        if (reading.problem().isPresent() && principal.mayReadAll()) {
            json.writeStringField("problem", reading.problem().get());
        }
        json.writeEndObject();
    }

    private void writeSink(MonitorReport.Sink sink) throws IOException {
        SinkMonitor.Reading reading = sink.reading();
        json.writeStartObject();
        json.writeStringField("sink", sink.name());
        json.writeBooleanField("up", reading.isUp());
        json.writeNumberField("last_contact_seconds", sink.secondsSinceContact());
        if (reading.outage().isPresent()) {
            HttpErrors.write(reading.outage().get(), principal, json);
        }
        json.writeArrayFieldStart("failed_views");
        for (Map.Entry<String, LockstepException> failed : new TreeMap<>(reading.failedViews()).entrySet()) {
            json.writeStartObject();
            json.writeStringField("view", failed.getKey());
            HttpErrors.write(failed.getValue(), principal, json);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void writeView(MonitorReport.NamedView named) throws IOException {
        MonitorSample.View view = named.view();
        Optional<MonitorSample.View> readable = Optional.of(view).filter(unused -> named.hasRevision());
        json.writeStringField("view", named.name());
        json.writeStringField("state", named.state().label());
        writeIdentity(view.sample());
        Optional<Repair> repair = named.pendingRepair();
        if (repair.isPresent()) {
            json.writeStringField(
                    "repair_cause", Redaction.of(repair.get(), principal).cause());
        }
        writeFigure("revision", readable.map(known -> known.sample().head().revision()));
        writeFigure("oldest", readable.map(known -> known.stored().listing().oldest()));
        writeFigure("rows", readable.map(known -> known.sample().head().totals().rows()));
        writeFigure("lag_versions", readable.flatMap(MonitorSample.View::lagVersions));
        writeFigure("lag_seconds", readable.flatMap(report::lagSeconds));
        json.writeNumberField("state_bytes", report.state().of(view.stored()));
        writeRates("rows_per_second", view.rowRates());
        if (report.store().isPresent()) {
            json.writeObjectFieldStart("sink_lags");
            for (Map.Entry<String, Long> sink : report.sinkLags(named).entrySet()) {
                json.writeNumberField(sink.getKey(), sink.getValue());
            }
            json.writeEndObject();
        }
        if (named.rebuild().isPresent()) {
            EngineSample.View rebuild = named.rebuild().get().sample();
            json.writeObjectFieldStart("rebuild");
            json.writeStringField("state", rebuild.state().label());
            writeIdentity(rebuild);
            json.writeEndObject();
        }
    }

    private void writeIdentity(EngineSample.View view) throws IOException {
        json.writeStringField("identity", view.stored().identity().toString());
        if (view.failure().isPresent()) {
            HttpErrors.write(view.failure().get(), principal, json);
        }
    }

    private void writePlan(MonitorSample.View view) throws IOException {
        StoredView stored = view.stored();
        json.writeStringField("view", stored.name());
        json.writeStringField("identity", stored.identity().toString());
        json.writeStringField("sql", principal.hasToken() ? stored.sql() : null);
        writeSchema(stored.descriptor().schemaAt(view.sample().head().revision()), json);
        json.writeArrayFieldStart("operators");
        for (PlanMeter.Reading operator :
                view.sample().work().map(ViewMeter.Reading::operators).orElse(List.of())) {
            writeOperator(stored, operator);
        }
        json.writeEndArray();
    }

    static void writeSchema(Schema schema, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("columns");
        for (Column column : schema.columns()) {
            json.writeStartObject();
            json.writeStringField("name", column.name());
            json.writeStringField("type", column.type().toString());
            json.writeEndObject();
        }
        json.writeEndArray();
        if (schema.key().isEmpty()) {
            json.writeNullField("key");
            return;
        }
        json.writeArrayFieldStart("key");
        for (int column : schema.key().get()) {
            json.writeString(schema.names().get(column));
        }
        json.writeEndArray();
    }

    private void writeOperator(StoredView view, PlanMeter.Reading operator) throws IOException {
        json.writeStartObject();
        // Without a token only the operator's kind is shown, since the rest names tables, columns and constants.
        json.writeStringField(
                "heading",
                principal.hasToken() ? operator.heading() : operator.heading().split("\\W", 2)[0]);
        json.writeArrayFieldStart("inputs");
        for (int input : operator.inputs()) {
            json.writeNumber(input);
        }
        json.writeEndArray();
        json.writeNumberField("rows", operator.rows());
        json.writeNumberField(
                "state_bytes",
                operator.nodes().stream()
                        .mapToLong(node -> report.state().of(view, node))
                        .sum());
        json.writeEndObject();
    }

    private void writeFigure(String name, Optional<? extends Number> figure) throws IOException {
        json.writeObjectField(name, figure.orElse(null));
    }

    private void writeRates(String name, List<Double> rates) throws IOException {
        json.writeArrayFieldStart(name);
        for (double rate : rates) {
            json.writeNumber(Math.round(rate));
        }
        json.writeEndArray();
    }
}
