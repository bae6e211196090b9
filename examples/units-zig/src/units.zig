//! The units, and the arithmetic between them.

const std = @import("std");

pub const Quantity = enum { length, mass, volume, speed, time, temperature, data };

pub const Unit = struct {
    symbol: []const u8,
    quantity: Quantity,
    /// In the quantity's base unit, which is the one of size 1.
    size: f64,
    /// What this unit reads at absolute zero.
    zero: f64 = 0,

    pub fn find(symbol: []const u8) ?Unit {
        for (all) |unit| {
            if (std.mem.eql(u8, unit.symbol, symbol)) return unit;
        }
        return null;
    }
};

const inch = 0.0254;
const mile = 63360 * inch;
const nautical_mile = 1852.0;
const pound = 0.45359237;
const us_gallon = 3.785411784;
const hour = 3600.0;

const all = [_]Unit{
    .{ .symbol = "µm", .quantity = .length, .size = 1e-6 },
    .{ .symbol = "mm", .quantity = .length, .size = 1e-3 },
    .{ .symbol = "cm", .quantity = .length, .size = 1e-2 },
    .{ .symbol = "m", .quantity = .length, .size = 1 },
    .{ .symbol = "km", .quantity = .length, .size = 1e3 },
    .{ .symbol = "in", .quantity = .length, .size = inch },
    .{ .symbol = "ft", .quantity = .length, .size = 12 * inch },
    .{ .symbol = "yd", .quantity = .length, .size = 36 * inch },
    .{ .symbol = "mi", .quantity = .length, .size = mile },
    .{ .symbol = "nmi", .quantity = .length, .size = nautical_mile },

    .{ .symbol = "mg", .quantity = .mass, .size = 1e-6 },
    .{ .symbol = "g", .quantity = .mass, .size = 1e-3 },
    .{ .symbol = "kg", .quantity = .mass, .size = 1 },
    .{ .symbol = "tonne", .quantity = .mass, .size = 1e3 },
    .{ .symbol = "oz", .quantity = .mass, .size = pound / 16.0 },
    .{ .symbol = "lb", .quantity = .mass, .size = pound },
    .{ .symbol = "st", .quantity = .mass, .size = 14 * pound },

    .{ .symbol = "mL", .quantity = .volume, .size = 1e-3 },
    .{ .symbol = "L", .quantity = .volume, .size = 1 },
    .{ .symbol = "m³", .quantity = .volume, .size = 1e3 },
    .{ .symbol = "US fl oz", .quantity = .volume, .size = us_gallon / 128.0 },
    .{ .symbol = "US cup", .quantity = .volume, .size = us_gallon / 16.0 },
    .{ .symbol = "US gal", .quantity = .volume, .size = us_gallon },
    .{ .symbol = "UK gal", .quantity = .volume, .size = 4.54609 },

    .{ .symbol = "m/s", .quantity = .speed, .size = 1 },
    .{ .symbol = "km/h", .quantity = .speed, .size = 1e3 / hour },
    .{ .symbol = "mph", .quantity = .speed, .size = mile / hour },
    .{ .symbol = "kn", .quantity = .speed, .size = nautical_mile / hour },

    .{ .symbol = "s", .quantity = .time, .size = 1 },
    .{ .symbol = "min", .quantity = .time, .size = 60 },
    .{ .symbol = "h", .quantity = .time, .size = hour },
    .{ .symbol = "d", .quantity = .time, .size = 24 * hour },

    .{ .symbol = "K", .quantity = .temperature, .size = 1 },
    .{ .symbol = "°C", .quantity = .temperature, .size = 1, .zero = -273.15 },
    .{ .symbol = "°F", .quantity = .temperature, .size = 5.0 / 9.0, .zero = -459.67 },

    .{ .symbol = "bit", .quantity = .data, .size = 0.125 },
    .{ .symbol = "B", .quantity = .data, .size = 1 },
    .{ .symbol = "kB", .quantity = .data, .size = 1e3 },
    .{ .symbol = "MB", .quantity = .data, .size = 1e6 },
    .{ .symbol = "GB", .quantity = .data, .size = 1e9 },
    .{ .symbol = "KiB", .quantity = .data, .size = 1 << 10 },
    .{ .symbol = "MiB", .quantity = .data, .size = 1 << 20 },
    .{ .symbol = "GiB", .quantity = .data, .size = 1 << 30 },
};

pub const symbols = list: {
    var list: [all.len][]const u8 = undefined;
    for (&list, all) |*symbol, unit| symbol.* = unit.symbol;
    break :list list;
};

pub fn convert(value: f64, from: Unit, to: Unit) error{ DifferentQuantities, BelowAbsoluteZero, TooLarge }!f64 {
    if (from.quantity != to.quantity) return error.DifferentQuantities;
    if (from.quantity == .temperature and value < from.zero) return error.BelowAbsoluteZero;
    const scaled = (value - from.zero) * (from.size / to.size);
    if (!std.math.isFinite(scaled)) return error.TooLarge;
    return roundOff(scaled + to.zero, @max(@abs(scaled), @abs(to.zero)));
}

/// Keeps 14 digits of `magnitude`, so that 32 °F is 0 °C and not 5.7e-14 °C.
fn roundOff(value: f64, magnitude: f64) f64 {
    const decimals = 13 - @floor(@log10(magnitude));
    // Only these powers of ten are exact in an f64.
    if (decimals < 0 or decimals > 22) return value;
    const scale = std.math.pow(f64, 10, decimals);
    const rounded = @round(value * scale) / scale;
    return if (rounded == 0) 0 else rounded; // Never -0.
}
