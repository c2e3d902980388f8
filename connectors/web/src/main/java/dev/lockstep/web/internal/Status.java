package dev.lockstep.web.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.core.internal.Vitals;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.PlanMeter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The views and their plans as JSON. A figure that is not known is null. */
record Status(Sight sight, JsonGenerator json) {
    static void sendAll(Exchange exchange, Sight sight) throws IOException {
        exchange.parameters();
        exchange.sendJson(Exchange.object(json -> new Status(sight, json).writeAll()));
    }

    static void sendPlan(Exchange exchange, Sight sight) throws IOException {
        String name = exchange.parameters("view").view();
        Sight.Named named = sight.views().stream()
                .filter(view -> view.name().equals(name))
                .findAny()
                .orElseThrow(() -> ServedStore.unknown(name));
        exchange.sendJson(Exchange.object(json -> new Status(sight, json).writePlan(named.view())));
    }

    private void writeAll() throws IOException {
        json.writeStringField("time", sight.time().toString());
        json.writeNumberField("version", sight.version());
        writeRates("versions_per_second", sight.versionRates());
        if (sight.store().isPresent()) {
            Sight.Store store = sight.store().get();
            json.writeNumberField("log_bytes", store.logBytes());
            writeFigure("slot_bytes", store.slotBytes().stream().boxed().findAny());
        }
        json.writeArrayFieldStart("views");
        for (Sight.Named named : sight.views()) {
            json.writeStartObject();
            writeView(named);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeView(Sight.Named named) throws IOException {
        Sample.View view = named.view();
        Optional<Sample.View> readable = Optional.of(view).filter(unused -> named.hasRevision());
        json.writeStringField("view", named.name());
        json.writeStringField("state", named.state().label());
        writeIdentity(view.vitals());
        writeFigure("revision", readable.map(known -> known.vitals().head().revision()));
        writeFigure("oldest", readable.map(known -> known.stored().listing().oldest()));
        writeFigure("rows", readable.map(known -> known.vitals().head().totals().rows()));
        writeFigure("lag_versions", readable.flatMap(Sample.View::lagVersions));
        writeFigure("lag_seconds", readable.flatMap(Sample.View::lagSeconds));
        json.writeNumberField("state_bytes", sight.state().of(view.stored()));
        writeRates("rows_per_second", view.rowRates());
        if (sight.store().isPresent()) {
            json.writeObjectFieldStart("sink_lags");
            for (Map.Entry<String, Long> sink : sight.sinkLags(named).entrySet()) {
                json.writeNumberField(sink.getKey(), sink.getValue());
            }
            json.writeEndObject();
        }
        if (named.rebuild().isPresent()) {
            Vitals.View rebuild = named.rebuild().get().vitals();
            json.writeObjectFieldStart("rebuild");
            json.writeStringField("state", rebuild.state().label());
            writeIdentity(rebuild);
            json.writeEndObject();
        }
    }

    private void writeIdentity(Vitals.View view) throws IOException {
        json.writeStringField("identity", view.stored().identity().toString());
        if (view.failure().isPresent()) {
            Errors.write(view.failure().get(), sight.store().isPresent(), json);
        }
    }

    private void writePlan(Sample.View view) throws IOException {
        StoredView stored = view.stored();
        json.writeStringField("view", stored.name());
        json.writeStringField("identity", stored.identity().toString());
        json.writeStringField("sql", stored.sql());
        writeSchema(stored.descriptor().schema());
        json.writeArrayFieldStart("operators");
        for (PlanMeter.Reading operator :
                view.vitals().work().map(ViewMeter.Reading::operators).orElse(List.of())) {
            writeOperator(stored, operator);
        }
        json.writeEndArray();
    }

    private void writeSchema(Schema schema) throws IOException {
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
        json.writeStringField("heading", operator.heading());
        json.writeArrayFieldStart("inputs");
        for (int input : operator.inputs()) {
            json.writeNumber(input);
        }
        json.writeEndArray();
        json.writeNumberField("rows", operator.rows());
        json.writeNumberField(
                "state_bytes",
                operator.nodes().stream()
                        .mapToLong(node -> sight.state().of(view, node))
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
