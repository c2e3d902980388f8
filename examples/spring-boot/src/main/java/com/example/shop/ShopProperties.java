package com.example.shop;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The service's settings.
 *
 * @param store the folder of the engine's store
 * @param database the URL of a PostgreSQL database that has the table {@code orders}
 * @param topics the URL of Kafka topics that also get the view, if any
 */
@ConfigurationProperties("shop")
record ShopProperties(
        Path store,
        String database,
        @Nullable String password,
        @Nullable String topics) {}
