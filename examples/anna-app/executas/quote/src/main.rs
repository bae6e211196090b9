//! A tool that takes a value of each of Anna's six parameter types, and returns one of each.

use executa::{Arguments, Error, Executa, Object, Result, tool};
use serde::{Deserialize, Serialize};

const ITEMS_PER_PARCEL: u32 = 10;
const FREE_SHIPPING_FROM: f64 = 50.0;
const PRICE_PER_PARCEL: f64 = 4.5;

#[derive(Deserialize, Arguments)]
struct Order {
    /// Who the order is for.
    customer: String,
    /// How many items to send.
    quantity: u32,
    /// The price of one item.
    unit_price: f64,
    /// Whether to ship by express, which is never free.
    express: bool,
    /// What to add at no charge, such as gift wrap.
    extras: Vec<String>,
    /// Where to send the order.
    address: Object,
}

#[derive(Serialize)]
struct Quote {
    label: String,
    parcels: u32,
    total: f64,
    free_shipping: bool,
    contents: Vec<String>,
    ship_to: Object,
}

/// Prices an order and plans its shipping.
#[tool]
fn quote(order: Order) -> Result<Quote> {
    if order.quantity == 0 || order.unit_price < 0.0 {
        return Err(Error::new("an order needs at least one item, and a price of 0 or more"));
    }
    let goods = f64::from(order.quantity) * order.unit_price;
    let parcels = order.quantity.div_ceil(ITEMS_PER_PARCEL);
    let free_shipping = goods >= FREE_SHIPPING_FROM && !order.express;
    let shipping = if free_shipping { 0.0 } else { f64::from(parcels) * PRICE_PER_PARCEL };
    Ok(Quote {
        label: format!("For {}", order.customer),
        parcels,
        total: ((goods + shipping) * 100.0).round() / 100.0,
        free_shipping,
        contents: [vec![format!("{} items", order.quantity)], order.extras].concat(),
        ship_to: order.address,
    })
}

fn main() {
    Executa::new("quote", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .display_name("Order quote")
        .tool::<quote>()
        .serve();
}
