package dev.lockstep.flight.internal;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.flight.Ticket;

/** Where a subscription starts. A client writes it as JSON, so it cannot be confused with Flight SQL's own protobuf tickets. */
record SubscriptionTicket(String view, Optional<Long> after, Optional<UUID> identity) {
    private static final Set<String> FIELDS = Set.of("view", "after", "identity");
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                    DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

    static boolean isOne(Ticket ticket) {
        return ticket.getBytes().length > 0 && ticket.getBytes()[0] == '{';
    }

    static SubscriptionTicket read(Ticket ticket) {
        try {
            JsonNode json = JSON.readTree(ticket.getBytes());
            Optional<JsonNode> after = Optional.ofNullable(json.get("after"));
            if (json.path("view").isTextual()
                    && after.stream().allMatch(number -> number.isIntegralNumber() && number.canConvertToLong())
                    && json.properties().stream().allMatch(field -> FIELDS.contains(field.getKey()))) {
                return new SubscriptionTicket(
                        json.path("view").textValue(),
                        after.map(JsonNode::longValue),
                        Optional.ofNullable(json.get("identity")).map(text -> UUID.fromString(text.asText())));
            }
        } catch (IOException | IllegalArgumentException e) {
            throw malformed();
        }
        throw malformed();
    }

    private static LockstepException malformed() {
        return ErrorCode.BAD_ARGUMENT.error(
                "a subscription's ticket is {\"view\":NAME,\"after\":REVISION,\"identity\":ID}, "
                        + "of which only the view is needed");
    }
}
