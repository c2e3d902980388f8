package com.example.shop;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.ManualSource;
import dev.lockstep.core.Transaction;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Reads the view as records, and writes records to the service's own table. */
@RestController
class SalesController {
    enum Region {
        NORTH,
        SOUTH
    }

    record Sales(
            Region region,
            long orderCount,
            BigDecimal revenue,
            OffsetDateTime lastOrder,
            @Nullable BigDecimal target) {}

    record Target(Region region, BigDecimal amount, OffsetDateTime setAt) {}

    private final FlowEngine engine;
    private final ManualSource targets;

    SalesController(FlowEngine engine, ManualSource targets) {
        this.engine = engine;
        this.targets = targets;
    }

    @GetMapping("/sales")
    List<Sales> all() {
        return engine.lookupPrefix(ShopService.VIEW).stream()
                .map(row -> row.as(Sales.class))
                .toList();
    }

    @GetMapping("/sales/{region}")
    ResponseEntity<Sales> of(@PathVariable Region region) {
        return ResponseEntity.of(engine.lookup(ShopService.VIEW, region).map(row -> row.as(Sales.class)));
    }

    /** When this returns, the target is durable and the view shows it. */
    @PostMapping("/targets/{region}")
    void addTarget(@PathVariable Region region, @RequestBody BigDecimal amount) {
        try (Transaction change = targets.begin()) {
            change.insert("targets", new Target(region, amount, OffsetDateTime.now(ZoneOffset.UTC)))
                    .commit(UUID.randomUUID().toString());
        }
    }
}
