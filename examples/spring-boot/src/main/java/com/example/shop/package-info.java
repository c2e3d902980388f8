/** A Spring Boot service that keeps each region's sales in step with a PostgreSQL database, and serves them. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
