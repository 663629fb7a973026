# Follows the manual's Rails recipe, and sends it one request for each action.

ActiveRecord::Migration.verbose = false
ActiveRecord::Base.establish_connection(ENV.fetch("DATABASE_URL"))
TrackOrders.migrate(:up)

class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
end

class Order < ApplicationRecord; end

class OrdersController < ApplicationController
  def create
    Order.create!(total: 1)
    Order.update_all(total: 2)
    head :ok
  end

  def roll_back
    Order.transaction do
      Order.create!(total: 3)
      raise ActiveRecord::Rollback
    end
    Order.create!(total: 4)
    head :ok
  end

  def crash
    Order.create!(total: 5)
    raise ZeroDivisionError
  end

  def anonymous
    Order.create!(total: 6)
    head :ok
  end

  private

  def current_user = action_name == "anonymous" ? nil : Struct.new(:id, :name).new(42, "O'Buyer?")
end

%w[create roll_back crash anonymous].each do |action|
  request = Rack::MockRequest.env_for("/", "action_dispatch.request_id" => "r-1")
  OrdersController.action(action).call(request)
rescue ZeroDivisionError
  next
end
TrackOrders.migrate(:down)
Order.create!(total: 7)
